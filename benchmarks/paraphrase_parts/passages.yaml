# Model-written passages, each with three questions and a rewording of each question. `unlike` has
# other questions, written to be near them. The rules were tuned on `first` and `second` alone.
first:
  English:
    - passage: >-
        The Harrow Point lighthouse was built in 1871, after three grain ships sank on the reef in a single winter. Its tower is made of granite that was ferried from a quarry forty miles up the coast. For the first decades the lamp burned whale oil, and later kerosene. The last keeper, Edith Malloy, left in 1962 when the light was automated. Storms have since eaten away much of the cliff, and in 2004 engineers moved the whole tower inland on rails. It now houses a small museum of coastal life.
      questions:
        - ["Why was the Harrow Point lighthouse built?", "What led to the construction of the lighthouse at Harrow Point?"]
        - ["What fuel did the lamp burn in its early years?", "At first, what was used to keep the lamp alight?"]
        - ["How did engineers save the tower from the crumbling cliff?", "What was done to protect the tower as the cliff eroded?"]
      unlike: ["How tall is the Harrow Point lighthouse?", "What fuel do jet engines burn?", "Why was the Berlin Wall built?", "How do engineers protect bridges from rust?"]
    - passage: >-
        Honeybees tell each other where to find food by dancing. A forager that has found flowers returns to the hive and runs in a figure of eight on the comb. The angle of the straight part of the run shows the direction of the flowers relative to the sun, and its duration shows the distance. Other workers follow the dancer in the dark and sense her movements with their antennae. In winter the colony stops foraging and forms a tight cluster, shivering to keep the queen warm. The bees then live on stored honey.
      questions:
        - ["How does a bee show how far away the flowers are?", "Which part of a bee's dance conveys the distance to the blossoms?"]
        - ["How do honeybees keep their queen warm in winter?", "During the cold months, what does the colony do to stop the queen from freezing?"]
        - ["How can workers follow the dance in a dark hive?", "With no light inside the hive, how do the other bees perceive the dancer?"]
      unlike: ["How long does a queen bee live?", "How do bears keep warm in winter?", "How do bees make honey?", "How do bats find their way in the dark?"]
    - passage: >-
        Customers may return most goods within thirty days of delivery for a full refund. The goods must be unused and in their original packaging. Mattresses and underwear cannot be returned once opened, for reasons of hygiene. If an article arrives damaged, we pay for the return postage; in all other cases the customer does. Refunds go to the card that was used for the purchase and usually take five working days. Gifts can be exchanged for store credit, provided that the gift receipt is enclosed in the parcel.
      questions:
        - ["Who pays the postage when a damaged article is sent back?", "If my order arrives broken, who covers the cost of return shipping?"]
        - ["Can an opened mattress be returned?", "Is it possible to send back a mattress after unwrapping it?"]
        - ["How long does it take for a refund to reach the card?", "After how many days is the money credited back to the card?"]
      unlike: ["How much is the postage for a letter abroad?", "How often should a mattress be replaced?", "How long does it take for a new card to arrive?", "Who pays for the wedding?"]
    - passage: >-
        Nadia had practised the cello every evening since September, but on the morning of the audition she woke with a swollen wrist. Her brother Sami, who had left his skateboard on the stairs, offered to carry the instrument to the conservatory. On the bus she decided to swap her fast concerto for a slow sarabande that needed less movement. The examiners listened without writing anything down. Two weeks later a thin envelope arrived, and she left it unopened on the fridge for a whole day. It offered her a place.
      questions:
        - ["Why did Nadia change the piece she was going to play?", "What made Nadia pick different music for her audition?"]
        - ["How did Sami try to make up for the accident?", "What did Sami do to make amends for the mishap?"]
        - ["What did Nadia do with the envelope when it came?", "When the letter was delivered, how did Nadia deal with it?"]
      unlike: ["Why did Nadia take up the cello?", "How did Peter try to fix the car?", "How do I address an envelope?", "What did Sami eat for breakfast?"]
    - passage: >-
        When a central bank raises its interest rate, borrowing becomes dearer for households and firms. People put off buying houses and cars, and companies delay investment, so demand falls and prices rise more slowly. Higher rates also attract foreign savings, which strengthens the currency and makes imports cheaper. The full effect takes up to two years to appear. Exporters tend to suffer, because their goods cost more abroad. Savers benefit, although banks are often slow to pass the increase on to deposits.
      questions:
        - ["Why do higher interest rates strengthen a currency?", "Explain how a rise in rates makes a country's money gain value."]
        - ["How long does a rate rise take to have its full effect?", "What is the delay before an increase in interest rates is fully felt?"]
        - ["Why are exporters hurt when rates go up?", "For what reason do firms that sell abroad lose out from higher rates?"]
      unlike: ["Who sets the interest rate?", "Why do higher interest rates lower bond prices?", "How long does an aspirin take to have its full effect?", "Why are farmers hurt by drought?"]
    - passage: >-
        Vitamin D is made in the skin under ultraviolet light, and is also found in oily fish, eggs and fortified milk. The body needs it to absorb calcium from the gut. Children who lack it may develop rickets, in which the bones of the legs soften and bend. People with dark skin, and those who live far from the equator, make less of it in winter. Because the vitamin is stored in fat, very large doses build up over time and can damage the kidneys. Doctors therefore advise against taking more than the label says.
      questions:
        - ["Which foods contain vitamin D?", "What can one eat to get vitamin D?"]
        - ["What disease do children get if they lack vitamin D?", "A shortage of vitamin D in childhood causes which illness?"]
        - ["Why is it dangerous to take too much vitamin D?", "What harm can an overdose of vitamin D do?"]
      unlike: ["Which foods contain vitamin C?", "Who discovered vitamin D?", "Why is it dangerous to eat too much salt?", "What diseases do children catch at school?"]
  Arabic:
    - passage: >-
        تقع واحة النخيلة على طريق القوافل القديم بين الساحل والصحراء. اعتمد أهلها قرونا على قنوات تحت الأرض تجلب الماء من سفح الجبل، وكانوا يقسمون حصص الري بساعة شمسية في ساحة السوق. اشتهرت الواحة بتمر أصفر يصدر إلى المدن البعيدة. وفي السبعينيات حفرت آبار عميقة فانخفض منسوب المياه وجفت معظم القنوات، فهاجر كثير من الشباب إلى العاصمة. وقد بدأت جمعية محلية قبل سنوات ترميم البيوت الطينية وتحويلها إلى نزل صغيرة للسياح، فعادت بعض الأسر إلى الواحة وفتحت ورشا لصناعة السلال.
      questions:
        - ["كيف كان أهل الواحة يقسمون مياه الري؟", "ما الطريقة التي اتبعها سكان الواحة في توزيع حصص السقي؟"]
        - ["لماذا جفت معظم القنوات في السبعينيات؟", "ما سبب نضوب أغلب قنوات الماء خلال عقد السبعينيات؟"]
        - ["ماذا فعلت الجمعية المحلية بالبيوت الطينية؟", "إلى ماذا حولت الجمعية منازل الطين القديمة؟"]
      unlike: ["كم عدد سكان الواحة؟", "لماذا ارتفعت أسعار النفط في السبعينيات؟", "كيف تبنى البيوت الطينية؟", "ما فوائد الري بالتنقيط؟"]
    - passage: >-
        يتحمل الجمل العطش أياما طويلة بفضل صفات عدة في جسمه. فسنامه لا يخزن الماء كما يظن كثيرون، بل يخزن الدهن الذي يمده بالطاقة حين يقل الطعام. وترتفع حرارة جسمه في النهار عدة درجات دون أن يتعرق، فيحتفظ بسوائله. وله صفان من الرموش الطويلة ومنخران يستطيع إغلاقهما عند هبوب العواصف الرملية. أما خفه العريض فيوزع وزنه على الرمل فلا تغوص قوائمه. ويستطيع الجمل الظمآن أن يشرب نحو مئة لتر في ربع ساعة، ولذلك اعتمد عليه البدو في أسفارهم الطويلة عبر الصحراء.
      questions:
        - ["ماذا يخزن الجمل في سنامه؟", "ما المادة التي يحتويها سنام البعير؟"]
        - ["كيف يحمي الجمل نفسه من العواصف الرملية؟", "ما الذي يقي الجمل من الرمال حين تهب العاصفة؟"]
        - ["كم لترا يشرب الجمل العطشان في ربع ساعة؟", "ما كمية الماء التي يستطيع الجمل شربها خلال خمس عشرة دقيقة؟"]
      unlike: ["كم سنة يعيش الجمل؟", "كيف تتكون العواصف الرملية؟", "كم لترا من الحليب تعطي البقرة في اليوم؟", "ماذا يخزن السنجاب في جحره؟"]
    - passage: >-
        يستحق الموظف إجازة سنوية مدتها ثلاثون يوما بعد إتمام سنة كاملة في الخدمة. ويقدم طلب الإجازة عبر النظام الإلكتروني قبل موعدها بأسبوعين على الأقل، ويوافق عليه المدير المباشر. ويجوز ترحيل عشرة أيام فقط إلى السنة التالية، ويسقط ما زاد على ذلك. وإذا مرض الموظف أثناء إجازته فلا تحسب أيام المرض منها بشرط تقديم تقرير طبي معتمد. وعند انتهاء العقد يصرف للموظف بدل نقدي عن الأيام التي لم يستعملها، ويحسب البدل على أساس آخر راتب أساسي تقاضاه دون العلاوات.
      questions:
        - ["كم يوما من الإجازة يجوز ترحيله إلى السنة التالية؟", "ما الحد الأقصى لأيام العطلة التي يمكن نقلها للعام المقبل؟"]
        - ["ماذا يحدث إذا مرض الموظف أثناء إجازته؟", "ما حكم العامل الذي يصاب بمرض وهو في عطلته السنوية؟"]
        - ["من يوافق على طلب الإجازة؟", "من المسؤول عن اعتماد طلبات الإجازات؟"]
      unlike: ["أين أقضي إجازة الصيف؟", "ماذا يحدث إذا تأخر الموظف عن العمل؟", "من يوافق على طلب القرض؟", "كم يوما في السنة الكبيسة؟"]
    - passage: >-
        ورث سليم عن أبيه دكانا صغيرا لإصلاح الساعات في آخر الزقاق. قل الزبائن عاما بعد عام بعدما صار الناس يعرفون الوقت من هواتفهم، ففكر في بيع الدكان. وذات صباح جاءته عجوز تحمل ساعة جيب متوقفة كانت لزوجها الراحل. سهر سليم ثلاث ليال يصنع لها ترسا بيده، ورفض أن يأخذ أجرا لأنه وجد توقيع أبيه محفورا داخل الغطاء. نشرت حفيدة العجوز القصة على الإنترنت، فتوافد عليه هواة الساعات القديمة من كل مكان، واضطر إلى تعليم ابنته الصنعة كي تساعده في العمل.
      questions:
        - ["لماذا فكر سليم في بيع الدكان؟", "ما الذي دفع سليما إلى التفكير في التخلي عن محله؟"]
        - ["لماذا رفض سليم أن يأخذ أجرا من العجوز؟", "ما سبب امتناع سليم عن قبول المال من السيدة المسنة؟"]
        - ["كيف عرف هواة الساعات بقصة سليم؟", "بأي وسيلة وصلت حكاية سليم إلى محبي الساعات القديمة؟"]
      unlike: ["كم عمر سليم؟", "لماذا رفض أحمد السفر مع أخيه؟", "كيف أصلح ساعة متوقفة؟", "لماذا فكرت هند في ترك الدراسة؟"]
    - passage: >-
        تحول الألواح الشمسية ضوء الشمس إلى كهرباء بواسطة خلايا مصنوعة من السيليكون. وقد انخفض سعرها كثيرا في العقد الأخير بسبب اتساع الإنتاج، فانتشرت على أسطح المنازل والمصانع. غير أن كفاءتها تتراجع حين تشتد الحرارة، كما أن الغبار المتراكم قد يحجب ربع الضوء في شهر واحد، ولذلك تستعمل المحطات الصحراوية آلات تنظفها ليلا دون ماء. وتخزن الطاقة الفائضة في بطاريات لاستعمالها بعد الغروب. ويبلغ عمر اللوح نحو خمسة وعشرين عاما يمكن بعدها تدوير زجاجه وإطاره.
      questions:
        - ["لماذا انخفض سعر الألواح الشمسية؟", "ما الذي جعل ألواح الطاقة الشمسية أرخص ثمنا؟"]
        - ["كيف تنظف المحطات الصحراوية ألواحها من الغبار؟", "ما الوسيلة المتبعة لإزالة الأتربة عن الألواح في محطات الصحراء؟"]
        - ["كم يبلغ عمر اللوح الشمسي؟", "كم سنة يدوم لوح الطاقة الشمسية؟"]
      unlike: ["من اخترع الألواح الشمسية؟", "لماذا انخفض سعر الذهب؟", "كم يبلغ عمر الشمس؟", "كيف أنظف السجاد من الغبار؟"]
    - passage: >-
        السكري من النوع الثاني مرض مزمن تضعف فيه استجابة الجسم لهرمون الأنسولين فيرتفع السكر في الدم. ومن أعراضه المبكرة العطش الشديد وكثرة التبول والتعب. وتزيد السمنة وقلة الحركة احتمال الإصابة به، وكذلك وجوده في العائلة. ويشخص المرض بتحليل للدم بعد صيام ثماني ساعات. وإذا أهمل علاجه أضر بالكلى وشبكية العين وأعصاب القدمين. ويبدأ العلاج عادة بتغيير الغذاء والمشي نصف ساعة يوميا، فإن لم يكف ذلك وصف الطبيب أقراصا تخفض السكر، وقد يحتاج بعض المرضى إلى الحقن.
      questions:
        - ["ما الأعراض المبكرة لمرض السكري؟", "اذكر العلامات الأولى التي تدل على الإصابة بداء السكري."]
        - ["كيف يشخص مرض السكري؟", "ما الفحص الذي يكشف الإصابة بالسكري؟"]
        - ["ما الأعضاء التي تتضرر إذا أهمل علاج السكري؟", "أي أجزاء الجسم يؤذيها السكري حين يترك دون علاج؟"]
      unlike: ["ما الأعراض المبكرة لمرض الزهايمر؟", "هل يستطيع مريض السكري أن يصوم؟", "كيف يشخص مرض الربو؟", "كم عدد المصابين بالسكري في العالم؟"]
second:
  English:
    - passage: >-
        The Velden canal was dug between 1823 and 1831 to carry coal from the hills to the textile mills. Most of the labourers were farmers who had lost their land in the floods of the previous decade. The canal climbs ninety metres through a flight of twenty-two locks, fed by a reservoir at the summit. Traffic collapsed once the railway opened, since trains made the trip in hours and did not stop for ice. Volunteers cleared the channel in the 1980s, and today it is used mostly by holiday boats and anglers.
      questions:
        - ["What was the Velden canal meant to transport?", "Which cargo was the Velden canal originally dug for?"]
        - ["Why did traffic on the canal collapse?", "What caused the sharp decline in the waterway's use?"]
        - ["Where does the water for the locks come from?", "What supplies the locks with water?"]
      unlike: ["How deep is the Velden canal?", "Why did the bridge collapse?", "Where does the water in clouds come from?", "Who built the Suez canal?"]
    - passage: >-
        An octopus has no bones, so it can squeeze through any gap larger than its beak. Two thirds of its nerve cells lie in its arms, which can taste what they touch. It changes colour in a fraction of a second by stretching tiny sacs of pigment in the skin. When attacked, it releases a cloud of ink and jets away backwards. The female lays her eggs only once, and guards them for months without eating. She dies soon after they hatch, which is why the young must learn everything by themselves.
      questions:
        - ["How does an octopus change its colour?", "By what mechanism can an octopus alter the hue of its skin?"]
        - ["What does an octopus do when a predator attacks?", "How do octopuses defend themselves from enemies?"]
        - ["What happens to the female after her eggs hatch?", "Once the young have emerged from the eggs, what becomes of the mother?"]
      unlike: ["How many hearts does an octopus have?", "How does a chameleon change its colour?", "How do I cook an octopus?", "What does a hedgehog do when a predator attacks?"]
    - passage: >-
        Tenants must pay the rent by the third day of each month, by bank transfer. A deposit of two months' rent is held in a protected account and returned within three weeks of moving out. Cats and caged birds are allowed, but dogs need the landlord's written consent. The landlord repairs the heating, the roof and the plumbing, while the tenant looks after the garden. Either side may end the lease with sixty days' notice. The landlord may enter the flat only after giving a day's warning, except in an emergency.
      questions:
        - ["Is a tenant allowed to keep a dog in the flat?", "May renters have a dog living in the apartment?"]
        - ["When does the tenant get the deposit back?", "How soon after leaving is the security deposit repaid?"]
        - ["Who is responsible for fixing the heating?", "Whose job is it to repair a broken heater?"]
      unlike: ["Is a tenant allowed to smoke in the flat?", "How large a deposit do I need to buy a house?", "Who is responsible for paying the property tax?", "How do I train a dog?"]
    - passage: >-
        Tomas had driven the night bus for nineteen years when he found a violin case under the back seat. There was no name on it, only a pawn ticket tucked beneath the strings. Instead of handing it to the depot, where lost things were auctioned after a month, he visited the pawnshop on his day off. The owner remembered a student who had redeemed the violin that very week. Tomas waited outside the music school for three afternoons before he saw her. She thanked him by playing on his bus all the way to the terminus.
      questions:
        - ["Why did Tomas not hand the violin in at the depot?", "What kept Tomas from leaving the instrument with the depot's lost property?"]
        - ["What clue helped Tomas to find the owner of the violin?", "How was Tomas able to trace the person the violin belonged to?"]
        - ["How did the student thank Tomas?", "In what way did the young musician show Tomas her gratitude?"]
      unlike: ["How much is an old violin worth?", "Why did Tomas become a bus driver?", "How did the mayor thank the firemen?", "What clue helped the police to find the thief?"]
    - passage: >-
        A password manager stores all of a user's passwords in one encrypted file. The file is unlocked by a master password, which the provider never sees and cannot reset. Because the program fills in a password only on the site where it was saved, it also protects against fake login pages. Most managers can generate long random passwords and warn when one has appeared in a leak. Experts advise printing a recovery code and keeping it somewhere safe. The main risk is malware on the user's own computer.
      questions:
        - ["How does a password manager protect against fake login pages?", "Why does using a password manager help to defeat phishing sites?"]
        - ["Can the provider reset a forgotten master password?", "If I forget my master password, is the company able to restore it?"]
        - ["What is the main risk of using a password manager?", "Name the biggest danger that users of password managers face."]
      unlike: ["Which password manager is the cheapest?", "How do I reset my router?", "What is the main risk of using a credit card?", "How long should a password be?"]
    - passage: >-
        Glaciers form where more snow falls in winter than melts in summer. Over the years the lower layers are pressed into dense ice, which looks blue because it absorbs red light. The ice creeps downhill under its own weight, scraping valleys into the shape of a U. Rocks that it carries are left at its end in ridges called moraines. Many large rivers in Asia depend on meltwater in the dry season. As glaciers retreat, lakes collect behind the loose moraines and can burst without warning, flooding the villages below.
      questions:
        - ["Why does glacier ice look blue?", "What gives the ice of a glacier its blue colour?"]
        - ["What are the ridges of rock at a glacier's end called?", "Give the term for the piles of stones that a glacier deposits at its tip."]
        - ["Why are retreating glaciers a danger to villages?", "How does the shrinking of glaciers threaten nearby settlements?"]
      unlike: ["Why does the sky look blue?", "How fast does a glacier move?", "Where is the largest glacier?", "Why are volcanoes a danger to villages?"]
  Arabic:
    - passage: >-
        بنيت قلعة الصخرة الحمراء في القرن الثاني عشر لحماية طريق الحجاج من قطاع الطرق. وجلبت حجارتها من واد قريب على ظهور البغال. وفي داخلها صهريج ضخم يجمع مياه الأمطار، وبفضله صمدت حاميتها أمام حصار دام أحد عشر شهرا. وقد هدم زلزال قوي برجها الشمالي فهجرها الجنود، ثم اتخذها الرعاة مأوى لأغنامهم زمنا طويلا. وعثر علماء الآثار فيها حديثا على رسائل كان يحملها الحمام الزاجل. واليوم يقام في ساحتها كل صيف مهرجان للشعر والموسيقى يحضره آلاف الزوار من أنحاء البلاد.
      questions:
        - ["لماذا بنيت قلعة الصخرة الحمراء؟", "ما الغرض من تشييد قلعة الصخرة الحمراء؟"]
        - ["كيف صمدت الحامية أمام الحصار الطويل؟", "ما الذي مكن جنود القلعة من تحمل الحصار شهورا؟"]
        - ["ماذا وجد علماء الآثار في القلعة؟", "ما الذي اكتشفه الأثريون داخل الحصن؟"]
      unlike: ["كم يبلغ ارتفاع قلعة الصخرة الحمراء؟", "لماذا بني سور الصين؟", "ماذا وجد علماء الفلك على المريخ؟", "متى تفتح القلعة أبوابها للزوار؟"]
    - passage: >-
        الشعاب المرجانية مستعمرات من حيوانات دقيقة تبني هياكل من الكلس في المياه الدافئة الضحلة. وتعيش في أنسجتها طحالب تمدها بالغذاء وتمنحها ألوانها الزاهية. فإذا ارتفعت حرارة البحر طرد المرجان هذه الطحالب فابيض لونه وقد يموت جوعا. وتؤوي الشعاب ربع أنواع الأسماك البحرية، كما تكسر الأمواج فتحمي الشواطئ من التآكل. ويتميز مرجان البحر الأحمر بقدرته على تحمل الحرارة، ولذلك يدرسه العلماء أملا في إنقاذ غيره. ومن أخطر ما يهدده مراسي القوارب ومياه الصرف.
      questions:
        - ["لماذا يبيض لون المرجان؟", "ما سبب فقدان الشعاب المرجانية ألوانها؟"]
        - ["كيف تحمي الشعاب المرجانية الشواطئ؟", "ما دور المرجان في وقاية السواحل من التآكل؟"]
        - ["لماذا يدرس العلماء مرجان البحر الأحمر؟", "ما سر اهتمام الباحثين بشعاب البحر الأحمر؟"]
      unlike: ["كيف يتكاثر المرجان؟", "لماذا يبيض شعر الإنسان؟", "لماذا سمي البحر الأحمر بهذا الاسم؟", "أين توجد أكبر الشعاب المرجانية؟"]
    - passage: >-
        يحق لكل مسافر على الدرجة السياحية حقيبة واحدة لا يزيد وزنها على ثلاثة وعشرين كيلوغراما، إضافة إلى حقيبة يد صغيرة. وتفرض رسوم على الوزن الزائد تقل إلى النصف إذا دفعت عبر الموقع قبل السفر. ويمنع وضع بطاريات الليثيوم في الحقائب المشحونة لأنها قد تشتعل. وتنقل عربات الأطفال والكراسي المتحركة مجانا. وإذا لم تصل الحقيبة فعلى المسافر إبلاغ مكتب الأمتعة قبل مغادرة المطار، وتعد الحقيبة مفقودة بعد واحد وعشرين يوما، وعندها يصرف لصاحبها تعويض مالي.
      questions:
        - ["لماذا يمنع وضع بطاريات الليثيوم في الحقائب المشحونة؟", "ما علة حظر بطاريات الليثيوم في الأمتعة المسجلة؟"]
        - ["ماذا يفعل المسافر إذا لم تصل حقيبته؟", "ما الإجراء المطلوب من الراكب عند تأخر وصول أمتعته؟"]
        - ["كيف يمكن تخفيض رسوم الوزن الزائد؟", "ما السبيل إلى دفع مبلغ أقل عن الوزن الإضافي؟"]
      unlike: ["كيف تصنع بطاريات الليثيوم؟", "ماذا يفعل المسافر إذا فاتته الطائرة؟", "كيف يمكن تخفيض ضغط الدم؟", "أين أشتري حقيبة سفر؟"]
    - passage: >-
        عينت ليلى معلمة في قرية جبلية لا تصلها السيارات في الشتاء. لاحظت أن نصف التلاميذ يغيبون في موسم قطف الزيتون لأنهم يساعدون أهلهم في الحقول. فلم تعاقبهم، بل نقلت دروسها إلى البساتين وصارت تعلمهم الحساب بوزن المحصول وعد الأشجار. اعترض المدير أول الأمر خوفا من المفتش، لكنه غير رأيه حين نال تلاميذها أعلى الدرجات في المحافظة. وفي نهاية العام أهداها الأهالي شجرة زيتون غرسوها باسمها عند باب المدرسة، فقررت أن تبقى في القرية ولا تطلب النقل.
      questions:
        - ["لماذا كان التلاميذ يغيبون عن المدرسة؟", "ما سبب تغيب الطلاب عن الدراسة؟"]
        - ["ما الذي جعل المدير يغير رأيه؟", "لماذا تراجع مدير المدرسة عن اعتراضه؟"]
        - ["ماذا أهدى الأهالي إلى ليلى في نهاية العام؟", "ما الهدية التي قدمها سكان القرية لليلى آخر السنة؟"]
      unlike: ["كم عدد التلاميذ في المدرسة؟", "ماذا أهدى سامر إلى أمه في عيدها؟", "كم راتب المدير؟", "متى يبدأ موسم الزيتون؟"]
    - passage: >-
        تنمو شجرة البن في المرتفعات الاستوائية حيث تعتدل الحرارة وتكثر الأمطار. وتقطف ثمارها باليد حين يحمر لونها، ثم تجفف تحت الشمس وتنزع قشرتها. ولا تظهر رائحة القهوة المعروفة إلا بعد التحميص، وكلما طال التحميص زادت المرارة وقلت الحموضة. وقد انتشر شربها من اليمن، حيث استعان بها المتصوفة على السهر، ثم حملها التجار من ميناء المخا إلى العالم. وينصح الخبراء بحفظ الحبوب في وعاء محكم بعيدا عن الضوء، وبطحنها قبل التحضير مباشرة كي لا تفقد نكهتها.
      questions:
        - ["كيف يؤثر طول التحميص في طعم القهوة؟", "ماذا يحدث لمذاق البن إذا حمص مدة أطول؟"]
        - ["لماذا شرب المتصوفة في اليمن القهوة؟", "ما الغاية التي تناول الصوفيون اليمنيون القهوة من أجلها؟"]
        - ["ما أفضل طريقة لحفظ حبوب البن؟", "كيف ينبغي تخزين حبوب القهوة؟"]
      unlike: ["كم فنجانا من القهوة يمكن شربه في اليوم؟", "ما أفضل طريقة لحفظ الخبز؟", "من هم المتصوفة؟", "كيف تؤثر القهوة في القلب؟"]
    - passage: >-
        يحتاج البالغ إلى سبع ساعات من النوم على الأقل كل ليلة، ويحتاج المراهق إلى أكثر من ذلك. وفي أثناء النوم العميق يثبت الدماغ ما تعلمه في النهار، ولهذا يضر السهر بالطلاب قبل الامتحان. ويؤخر الضوء الأزرق الصادر عن الشاشات إفراز الهرمون الذي يجلب النعاس. كما يبقى أثر المنبهات في الجسم ست ساعات تقريبا. وقد ربطت الدراسات قلة النوم بزيادة الوزن لأنها تفتح الشهية للسكريات. أما القيلولة فمفيدة إذا لم تتجاوز عشرين دقيقة وكانت في أول فترة الظهيرة.
      questions:
        - ["كيف تؤثر الشاشات في النوم؟", "لماذا يصعب النوم بعد النظر إلى شاشة الهاتف؟"]
        - ["لماذا تؤدي قلة النوم إلى زيادة الوزن؟", "وضح العلاقة بين نقص النوم والسمنة."]
        - ["ما المدة المناسبة للقيلولة؟", "كم دقيقة ينبغي أن تستغرق غفوة الظهيرة؟"]
      unlike: ["كيف تؤثر الشاشات في البصر؟", "لماذا نحلم أثناء النوم؟", "ما المدة المناسبة لسلق البيض؟", "كيف أنقص وزني؟"]
held out:
  English:
    - passage: >-
        The town of Brackwell held its first wool fair in 1604, under a charter that freed the traders from bridge tolls. Merchants came from as far as Flanders, and the inns let their stables as bedrooms. A fire that began in a candle maker's shop destroyed the market hall, which was rebuilt in brick with money from a tax on beer. The fair dwindled when cheap cotton reached the shops. It was revived by a schoolteacher, and is now best known for a race in which children herd geese down the high street.
      questions:
        - ["Where did the fire that destroyed the market hall begin?", "In which place did the blaze that burned down the market hall start?"]
        - ["How was the new market hall paid for?", "Where did the funds for rebuilding the hall come from?"]
        - ["Why did the Brackwell wool fair dwindle?", "What brought about the decline of the fair at Brackwell?"]
      unlike: ["When does the market hall open on Sundays?", "Where did the Great Fire of London begin?", "How is wool spun into yarn?", "Who designed the new concert hall?"]
    - passage: >-
        Emperor penguins breed on the sea ice in the depth of the Antarctic winter. The female lays a single egg and walks back to the sea to feed, while the male balances it on his feet under a flap of skin. He eats nothing for four months. The males huddle in thousands, and take turns on the cold outer edge. When the mothers return, each finds her mate by his call. Chicks cannot swim until they have shed their down, so whole broods drown in years when the ice breaks up early.
      questions:
        - ["How does the male penguin keep the egg warm?", "In what way does the father penguin stop the egg from getting cold?"]
        - ["How does a returning female find her mate?", "When she comes back, how does the mother locate her partner?"]
        - ["Why do chicks drown when the ice breaks up early?", "Explain why an early break-up of the ice causes young penguins to drown."]
      unlike: ["What do emperor penguins eat?", "How long does a hen's egg take to hatch?", "How does a female frog choose a mate?", "Why does ice float on water?"]
    - passage: >-
        Members of the library may borrow up to twelve books at a time, for three weeks. A loan can be renewed twice online unless another reader has reserved the book. There are no fines for children, but adults pay a small charge for each day of delay. A lost book must be replaced or paid for at its list price. Maps and local newspapers may be read only in the upstairs room. Study rooms are free and can be booked a week ahead. Anyone who lives or works in the county can join by showing a bill with their address.
      questions:
        - ["When can a library loan not be renewed?", "Under what circumstances is it impossible to extend a book loan?"]
        - ["What must a member do after losing a book?", "If a borrowed book goes missing, what is the borrower required to do?"]
        - ["What document is needed to join the library?", "Which proof do I have to show to become a library member?"]
      unlike: ["What time does the library close?", "When can a mortgage be refinanced?", "What documents are needed to open a bank account?", "Who wrote the book?"]
    - passage: >-
        Priya had never cooked for more than four people when her aunt fell ill on the eve of a wedding that she was to cater. The recipes were nowhere written down, so Priya propped a phone against the flour tin and took orders from the hospital bed. She burned the first pot of rice, and the neighbour, Mr. Okafor, drove across town at midnight for another sack. By noon two hundred guests had been fed. The bride's mother asked for her card, and Priya, who had none, wrote her number on a napkin.
      questions:
        - ["How did Priya learn her aunt's recipes?", "By what means did Priya find out how her aunt made the dishes?"]
        - ["Why did Mr. Okafor drive across town at midnight?", "What was the reason for Mr. Okafor's late-night trip?"]
        - ["Why did Priya write on a napkin?", "What led Priya to use a napkin to jot something down?"]
      unlike: ["How old is Priya's aunt?", "Why did Mr. Hansen drive to the airport at dawn?", "How do I fold a napkin?", "How did Elena learn to play chess?"]
    - passage: >-
        A heat pump does not make heat but moves it. A fluid with a very low boiling point evaporates in a coil outdoors, taking warmth even from freezing air. A compressor then squeezes the vapour, which makes it hot enough to warm the house. For each unit of electricity, about three units of heat are delivered. The pump works best with underfloor pipes or large radiators, because they need only lukewarm water. In damp, cold weather frost forms on the coil, and the pump briefly runs backwards to melt it.
      questions:
        - ["What is the job of the compressor in a heat pump?", "What role does a heat pump's compressor play?"]
        - ["Why do heat pumps work best with large radiators?", "For what reason are big radiators better suited to a heat pump?"]
        - ["How is frost removed from the outdoor coil?", "How does the unit get rid of ice that builds up on the coil outside?"]
      unlike: ["How much does a heat pump cost to install?", "What is the job of the carburettor in an engine?", "How do I bleed a radiator?", "How can I protect tomato plants from frost?"]
    - passage: >-
        Antibiotics kill bacteria but do nothing against viruses, so they cannot cure a cold. Each time they are used, the few bacteria that happen to withstand them survive and multiply. These can even hand their genes to other species on small rings of DNA. Farms add to the problem when they dose healthy animals to speed their growth. Few new antibiotics are being developed, since a drug that is taken for a week and held in reserve earns little. Hospitals rely above all on hand washing to stop resistant strains from spreading.
      questions:
        - ["Why can antibiotics not cure a cold?", "What makes antibiotics useless against the common cold?"]
        - ["How do farms contribute to antibiotic resistance?", "In what way does livestock farming make bacteria more resistant to drugs?"]
        - ["Why are so few new antibiotics being developed?", "What discourages companies from creating novel antibiotics?"]
      unlike: ["Who discovered the first antibiotic?", "Can I drink alcohol while taking antibiotics?", "How do farms contribute to river pollution?", "How long does a cold last?"]
    - passage: >-
        Before the standard container, dockers loaded ships sack by sack, and a vessel could spend longer in port than at sea. Much cargo was broken or stolen on the quay. A haulier had the idea of lifting the whole body of a lorry aboard, and he gave away his patents so that every port would adopt the same corner fittings. Freight became so cheap that factories could move far from their customers. Old harbours in city centres had no room for the cranes and stacks, and their warehouses were turned into flats.
      questions:
        - ["Why did the inventor give away his patents?", "What was the inventor's motive for letting others use his patents for free?"]
        - ["How were ships loaded before containers?", "Describe the way cargo was put on vessels prior to the shipping container."]
        - ["Why did old harbours in city centres close?", "What caused the historic downtown ports to shut?"]
      unlike: ["How long does a patent last?", "How many containers can the largest ship carry?", "Why did the old cinema in the city centre close?", "How were ships navigated before the compass?"]
    - passage: >-
        The team moved its nightly backups to a second region after a flood cut the power to the only data centre. Each backup is encrypted before it leaves the server, and the keys are held by two officers who never travel together. Daily copies are kept for a month and monthly ones for seven years, as the auditors demand. On the first Monday of each quarter an engineer restores a copy to an empty machine, because a backup once turned out to be blank. If a job fails twice, the person on call is paged.
      questions:
        - ["Why were the backups moved to a second region?", "What prompted the team to start storing backups in another region?"]
        - ["Who holds the keys to the encrypted backups?", "In whose hands are the backups' encryption keys?"]
        - ["What happens when a backup job fails twice?", "If the backup does not succeed two times, what follows?"]
      unlike: ["How do I back up my phone?", "Who holds the keys to the church?", "What happens when a student fails an exam twice?", "Which encryption algorithm is the fastest?"]
  Arabic:
    - passage: >-
        كان أهل بلدة رأس الصدف يعيشون على الغوص بحثا عن اللؤلؤ، فتخرج سفنهم في أول الصيف ولا تعود إلا بعد أربعة أشهر. وكان الغواص يسد أنفه بمشبك من عظم ويربط في قدمه حجرا ليهبط سريعا. ويرافق السفينة مغن يرفع همة البحارة. وكثيرا ما استدان الغواصون من الربان لإطعام أسرهم في الشتاء فورث أبناؤهم الدين. ثم كسدت التجارة حين ظهر اللؤلؤ المستزرع الرخيص، فانتقل الرجال إلى العمل في حقول النفط، وتحول بيت كبير التجار إلى متحف.
      questions:
        - ["لماذا كان الغواص يربط حجرا في قدمه؟", "ما الغرض من الحجر الذي يشده الغواص إلى رجله؟"]
        - ["لماذا كسدت تجارة اللؤلؤ؟", "ما الذي أدى إلى تراجع سوق اللؤلؤ؟"]
        - ["ما دور المغني على ظهر السفينة؟", "لماذا كان البحارة يصطحبون مطربا في المركب؟"]
      unlike: ["كيف يتكون اللؤلؤ داخل المحار؟", "كم يكلف تعلم الغوص؟", "لماذا كسدت تجارة الحرير؟", "ما دور الطبيب في الفريق الرياضي؟"]
    - passage: >-
        تهاجر طيور اللقلق كل خريف من أوروبا إلى أفريقيا لأن الحشرات والضفادع تختفي في البرد. وهي تتجنب عبور البحر الواسع، إذ تعتمد على تيارات الهواء الدافئ التي لا تصعد إلا فوق اليابسة. وتعود في الربيع إلى العش نفسه فتزيد عليه أغصانا جديدة. وليس للقلق صوت يغرد به، فيتواصل بطقطقة منقاره. وأكبر خطر يواجهه في رحلته أسلاك الكهرباء. وقد لاحظ الباحثون أن بعض الأسراب كفت عن الهجرة لأنها تجد طعامها في مكبات النفايات طوال العام.
      questions:
        - ["لماذا تتجنب اللقالق عبور البحر؟", "ما الذي يمنع طيور اللقلق من الطيران فوق البحر؟"]
        - ["كيف تتواصل طيور اللقلق فيما بينها؟", "ما وسيلة التخاطب عند اللقالق؟"]
        - ["لماذا توقفت بعض الأسراب عن الهجرة؟", "ما سبب امتناع عدد من أسراب الطيور عن الارتحال؟"]
      unlike: ["كم بيضة تضع أنثى اللقلق؟", "كيف تتواصل الدلافين فيما بينها؟", "لماذا يهاجر الشباب إلى أوروبا؟", "لماذا ماء البحر مالح؟"]
    - passage: >-
        يفتح حساب التوفير لكل من أتم الثامنة عشرة بإبراز الهوية الوطنية، ويفتحه للقاصر ولي أمره. وتحسب الأرباح على أدنى رصيد في الشهر وتصرف مرتين في السنة. ويسمح بسحب واحد مجاني كل شهر، ثم يخصم رسم عن كل سحب إضافي. وإذا بقي الحساب بلا حركة سنتين جمد، ولا يعاد تنشيطه إلا بحضور صاحبه إلى الفرع. وعند ضياع البطاقة يجب إيقافها فورا من التطبيق، وتصل البطاقة البديلة بالبريد خلال خمسة أيام عمل دون مقابل.
      questions:
        - ["كيف تحسب أرباح حساب التوفير؟", "على أي أساس يحدد العائد في حساب الادخار؟"]
        - ["كيف يعاد تنشيط الحساب المجمد؟", "ما المطلوب لتفعيل حساب تم تجميده؟"]
        - ["من يفتح الحساب للقاصر؟", "من يحق له إنشاء حساب باسم طفل لم يبلغ السن القانونية؟"]
      unlike: ["كيف تحسب ضريبة الدخل؟", "كيف أغير كلمة مرور حسابي؟", "كيف يذاب اللحم المجمد؟", "ما ساعات عمل الفرع؟"]
    - passage: >-
        اعتاد يوسف أن يبيع الكعك أمام محطة القطار قبل ذهابه إلى المدرسة. وذات يوم نسي مسافر محفظته على العربة، فركض يوسف خلفه لكن القطار كان قد تحرك. وجد في المحفظة بطاقة عليها عنوان مطبعة، فمشى إليها ساعتين لأنه لم يكن يملك أجرة الحافلة. عرض عليه صاحبها مكافأة فاعتذر، وطلب بدلا منها الكتب التي فيها عيوب في الطباعة. جمع منها مع الأيام مكتبة صغيرة يعير منها أولاد الحي، ولما كبر صار أمينا لمكتبة المدينة.
      questions:
        - ["كيف عرف يوسف عنوان صاحب المحفظة؟", "ما الذي دل يوسف على مكان مالك المحفظة؟"]
        - ["ماذا طلب يوسف بدلا من المكافأة؟", "ما الشيء الذي فضله يوسف على الجائزة المالية؟"]
        - ["لماذا ذهب يوسف إلى المطبعة ماشيا؟", "ما سبب قطع يوسف الطريق إلى المطبعة على قدميه؟"]
      unlike: ["كم عمر يوسف؟", "ماذا طلب خالد في المطعم؟", "لماذا ذهبت مريم إلى السوق؟", "أين أشتري محفظة جلدية؟"]
    - passage: >-
        تعتمد مدن ساحلية كثيرة على تحلية ماء البحر لقلة أمطارها. وكانت المحطات القديمة تغلي الماء ثم تكثف بخاره، أما الحديثة فتدفعه بضغط عال عبر أغشية تحجز الملح، وهي أقل استهلاكا للطاقة. ويصفى الماء أولا من الطحالب والرمل كي لا تنسد الأغشية. وتضاف إليه في النهاية معادن تحسن طعمه وتحمي الأنابيب من التآكل. ويبقى بعد التحلية محلول شديد الملوحة يعاد إلى البحر، فيهبط إلى القاع ويضر بالأعشاب والأسماك إن لم يخفف.
      questions:
        - ["لماذا تضاف المعادن إلى الماء المحلى؟", "ما فائدة إضافة الأملاح المعدنية إلى المياه بعد تحليتها؟"]
        - ["كيف تضر محطات التحلية بالحياة البحرية؟", "ما الأذى الذي تلحقه تحلية المياه بكائنات البحر؟"]
        - ["لماذا يصفى الماء قبل دفعه عبر الأغشية؟", "وضح سبب ترشيح المياه قبل وصولها إلى الأغشية."]
      unlike: ["كم تكلف محطة التحلية؟", "لماذا يضاف الكلور إلى ماء المسبح؟", "كيف يضر البلاستيك بالحياة البحرية؟", "كم لترا من الماء ينبغي أن أشرب يوميا؟"]
    - passage: >-
        فقر الدم حالة تقل فيها قدرة الدم على حمل الأكسجين، فيشعر المصاب بالتعب والدوار ويشحب وجهه. وأشيع أسبابه نقص الحديد، ويكثر عند الحوامل لأن الجنين يأخذ حاجته من مخزون أمه. ويوجد الحديد في اللحم الأحمر والعدس والسبانخ. ويساعد عصير البرتقال على امتصاصه، في حين يعوقه شرب الشاي بعد الطعام مباشرة. وتؤخذ أقراص الحديد ثلاثة أشهر على الأقل حتى يمتلئ المخزون، وقد تسبب الإمساك، ويجب إبعادها عن متناول الأطفال.
      questions:
        - ["لماذا يكثر فقر الدم عند الحوامل؟", "ما سبب شيوع الأنيميا بين النساء في فترة الحمل؟"]
        - ["كيف يؤثر الشاي في امتصاص الحديد؟", "ما أثر تناول الشاي على استفادة الجسم من الحديد؟"]
        - ["ما الأطعمة التي تحتوي على الحديد؟", "اذكر أغذية غنية بعنصر الحديد."]
      unlike: ["لماذا يرتفع ضغط الدم عند المسنين؟", "ما الأطعمة التي تحتوي على الكالسيوم؟", "كيف يحضر الشاي الأخضر؟", "لماذا يصدأ الحديد؟"]
    - passage: >-
        انتقلت صناعة الورق من الصين إلى سمرقند ثم إلى بغداد، فحل الورق محل الجلود لأنه أرخص ولأن الكتابة عليه لا تمحى دون أثر، فصعب تزوير الوثائق. وكان يصنع من خرق الكتان التي تنقع وتدق ثم تبسط على مناخل. ويطلى بالنشا كي لا يتشرب الحبر. ونشأ بفضله سوق للوراقين ينسخون فيه الكتب ويبيعونها، وكان بعض الأدباء يستأجر دكاكينهم ليلا ليقرأ ما فيها. ومن الأندلس وصلت هذه الصناعة إلى أوروبا، فمهدت لظهور الطباعة.
      questions:
        - ["لماذا حل الورق محل الجلود؟", "ما الذي جعل الناس يفضلون الورق على الجلد في الكتابة؟"]
        - ["لماذا كان الورق يطلى بالنشا؟", "ما الغاية من دهن الورق بمادة النشا؟"]
        - ["كيف وصلت صناعة الورق إلى أوروبا؟", "عن أي طريق عرف الأوروبيون صنع الورق؟"]
      unlike: ["كيف يعاد تدوير الورق؟", "كيف وصلت البطاطا إلى أوروبا؟", "كيف تدبغ الجلود؟", "من اخترع الطباعة؟"]
    - passage: >-
        يسجل الطالب مقرراته في الأسبوع الأول من الفصل بعد موافقة مرشده. ويحق له الانسحاب من مقرر حتى الأسبوع الثامن دون أن يؤثر ذلك في معدله. ومن تجاوز غيابه ربع المحاضرات حرم من دخول الامتحان النهائي. ومن فاته الامتحان بعذر مقبول أدى امتحانا بديلا في بداية الفصل التالي. ويجوز الاعتراض على الدرجة بطلب يقدم إلى رئيس القسم خلال أسبوعين من إعلانها. وتمنح الجامعة المتفوقين إعفاء من نصف الرسوم ما داموا محافظين على تفوقهم.
      questions:
        - ["متى يحرم الطالب من دخول الامتحان النهائي؟", "في أي حالة يمنع الطالب من أداء الاختبار الختامي؟"]
        - ["كيف يعترض الطالب على درجته؟", "ما إجراءات التظلم من نتيجة المقرر؟"]
        - ["ماذا تمنح الجامعة للطلاب المتفوقين؟", "ما المكافأة التي يحصل عليها أوائل الطلبة من الجامعة؟"]
      unlike: ["كيف يستعد الطالب للامتحان النهائي؟", "كيف أعترض على مخالفة مرورية؟", "أين يقع سكن الطلاب في الجامعة؟", "متى تبدأ العطلة الصيفية؟"]
