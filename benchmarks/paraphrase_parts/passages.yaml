# Model-written passages, each with three questions and a rewording of each question.
# The rules were tuned on `tuning` alone.
tuning:
  English:
    - passage: >-
        The Harrow Point lighthouse was built in 1871, after three grain ships sank on the reef in a single winter. Its tower is made of granite that was ferried from a quarry forty miles up the coast. For the first decades the lamp burned whale oil, and later kerosene. The last keeper, Edith Malloy, left in 1962 when the light was automated. Storms have since eaten away much of the cliff, and in 2004 engineers moved the whole tower inland on rails. It now houses a small museum of coastal life.
      questions:
        - ["Why was the Harrow Point lighthouse built?", "What led to the construction of the lighthouse at Harrow Point?"]
        - ["What fuel did the lamp burn in its early years?", "At first, what was used to keep the lamp alight?"]
        - ["How did engineers save the tower from the crumbling cliff?", "What was done to protect the tower as the cliff eroded?"]
    - passage: >-
        Honeybees tell each other where to find food by dancing. A forager that has found flowers returns to the hive and runs in a figure of eight on the comb. The angle of the straight part of the run shows the direction of the flowers relative to the sun, and its duration shows the distance. Other workers follow the dancer in the dark and sense her movements with their antennae. In winter the colony stops foraging and forms a tight cluster, shivering to keep the queen warm. The bees then live on stored honey.
      questions:
        - ["How does a bee show how far away the flowers are?", "Which part of a bee's dance conveys the distance to the blossoms?"]
        - ["How do honeybees keep their queen warm in winter?", "During the cold months, what does the colony do to stop the queen from freezing?"]
        - ["How can workers follow the dance in a dark hive?", "With no light inside the hive, how do the other bees perceive the dancer?"]
    - passage: >-
        Customers may return most goods within thirty days of delivery for a full refund. The goods must be unused and in their original packaging. Mattresses and underwear cannot be returned once opened, for reasons of hygiene. If an article arrives damaged, we pay for the return postage; in all other cases the customer does. Refunds go to the card that was used for the purchase and usually take five working days. Gifts can be exchanged for store credit, provided that the gift receipt is enclosed in the parcel.
      questions:
        - ["Who pays the postage when a damaged article is sent back?", "If my order arrives broken, who covers the cost of return shipping?"]
        - ["Can an opened mattress be returned?", "Is it possible to send back a mattress after unwrapping it?"]
        - ["How long does it take for a refund to reach the card?", "After how many days is the money credited back to the card?"]
    - passage: >-
        Nadia had practised the cello every evening since September, but on the morning of the audition she woke with a swollen wrist. Her brother Sami, who had left his skateboard on the stairs, offered to carry the instrument to the conservatory. On the bus she decided to swap her fast concerto for a slow sarabande that needed less movement. The examiners listened without writing anything down. Two weeks later a thin envelope arrived, and she left it unopened on the fridge for a whole day. It offered her a place.
      questions:
        - ["Why did Nadia change the piece she was going to play?", "What made Nadia pick different music for her audition?"]
        - ["How did Sami try to make up for the accident?", "What did Sami do to make amends for the mishap?"]
        - ["What did Nadia do with the envelope when it came?", "When the letter was delivered, how did Nadia deal with it?"]
    - passage: >-
        When a central bank raises its interest rate, borrowing becomes dearer for households and firms. People put off buying houses and cars, and companies delay investment, so demand falls and prices rise more slowly. Higher rates also attract foreign savings, which strengthens the currency and makes imports cheaper. The full effect takes up to two years to appear. Exporters tend to suffer, because their goods cost more abroad. Savers benefit, although banks are often slow to pass the increase on to deposits.
      questions:
        - ["Why do higher interest rates strengthen a currency?", "Explain how a rise in rates makes a country's money gain value."]
        - ["How long does a rate rise take to have its full effect?", "What is the delay before an increase in interest rates is fully felt?"]
        - ["Why are exporters hurt when rates go up?", "For what reason do firms that sell abroad lose out from higher rates?"]
    - passage: >-
        Vitamin D is made in the skin under ultraviolet light, and is also found in oily fish, eggs and fortified milk. The body needs it to absorb calcium from the gut. Children who lack it may develop rickets, in which the bones of the legs soften and bend. People with dark skin, and those who live far from the equator, make less of it in winter. Because the vitamin is stored in fat, very large doses build up over time and can damage the kidneys. Doctors therefore advise against taking more than the label says.
      questions:
        - ["Which foods contain vitamin D?", "What can one eat to get vitamin D?"]
        - ["What disease do children get if they lack vitamin D?", "A shortage of vitamin D in childhood causes which illness?"]
        - ["Why is it dangerous to take too much vitamin D?", "What harm can an overdose of vitamin D do?"]
  Arabic:
    - passage: >-
        تقع واحة النخيلة على طريق القوافل القديم بين الساحل والصحراء. اعتمد أهلها قرونا على قنوات تحت الأرض تجلب الماء من سفح الجبل، وكانوا يقسمون حصص الري بساعة شمسية في ساحة السوق. اشتهرت الواحة بتمر أصفر يصدر إلى المدن البعيدة. وفي السبعينيات حفرت آبار عميقة فانخفض منسوب المياه وجفت معظم القنوات، فهاجر كثير من الشباب إلى العاصمة. وقد بدأت جمعية محلية قبل سنوات ترميم البيوت الطينية وتحويلها إلى نزل صغيرة للسياح، فعادت بعض الأسر إلى الواحة وفتحت ورشا لصناعة السلال.
      questions:
        - ["كيف كان أهل الواحة يقسمون مياه الري؟", "ما الطريقة التي اتبعها سكان الواحة في توزيع حصص السقي؟"]
        - ["لماذا جفت معظم القنوات في السبعينيات؟", "ما سبب نضوب أغلب قنوات الماء خلال عقد السبعينيات؟"]
        - ["ماذا فعلت الجمعية المحلية بالبيوت الطينية؟", "إلى ماذا حولت الجمعية منازل الطين القديمة؟"]
    - passage: >-
        يتحمل الجمل العطش أياما طويلة بفضل صفات عدة في جسمه. فسنامه لا يخزن الماء كما يظن كثيرون، بل يخزن الدهن الذي يمده بالطاقة حين يقل الطعام. وترتفع حرارة جسمه في النهار عدة درجات دون أن يتعرق، فيحتفظ بسوائله. وله صفان من الرموش الطويلة ومنخران يستطيع إغلاقهما عند هبوب العواصف الرملية. أما خفه العريض فيوزع وزنه على الرمل فلا تغوص قوائمه. ويستطيع الجمل الظمآن أن يشرب نحو مئة لتر في ربع ساعة، ولذلك اعتمد عليه البدو في أسفارهم الطويلة عبر الصحراء.
      questions:
        - ["ماذا يخزن الجمل في سنامه؟", "ما المادة التي يحتويها سنام البعير؟"]
        - ["كيف يحمي الجمل نفسه من العواصف الرملية؟", "ما الذي يقي الجمل من الرمال حين تهب العاصفة؟"]
        - ["كم لترا يشرب الجمل العطشان في ربع ساعة؟", "ما كمية الماء التي يستطيع الجمل شربها خلال خمس عشرة دقيقة؟"]
    - passage: >-
        يستحق الموظف إجازة سنوية مدتها ثلاثون يوما بعد إتمام سنة كاملة في الخدمة. ويقدم طلب الإجازة عبر النظام الإلكتروني قبل موعدها بأسبوعين على الأقل، ويوافق عليه المدير المباشر. ويجوز ترحيل عشرة أيام فقط إلى السنة التالية، ويسقط ما زاد على ذلك. وإذا مرض الموظف أثناء إجازته فلا تحسب أيام المرض منها بشرط تقديم تقرير طبي معتمد. وعند انتهاء العقد يصرف للموظف بدل نقدي عن الأيام التي لم يستعملها، ويحسب البدل على أساس آخر راتب أساسي تقاضاه دون العلاوات.
      questions:
        - ["كم يوما من الإجازة يجوز ترحيله إلى السنة التالية؟", "ما الحد الأقصى لأيام العطلة التي يمكن نقلها للعام المقبل؟"]
        - ["ماذا يحدث إذا مرض الموظف أثناء إجازته؟", "ما حكم العامل الذي يصاب بمرض وهو في عطلته السنوية؟"]
        - ["من يوافق على طلب الإجازة؟", "من المسؤول عن اعتماد طلبات الإجازات؟"]
    - passage: >-
        ورث سليم عن أبيه دكانا صغيرا لإصلاح الساعات في آخر الزقاق. قل الزبائن عاما بعد عام بعدما صار الناس يعرفون الوقت من هواتفهم، ففكر في بيع الدكان. وذات صباح جاءته عجوز تحمل ساعة جيب متوقفة كانت لزوجها الراحل. سهر سليم ثلاث ليال يصنع لها ترسا بيده، ورفض أن يأخذ أجرا لأنه وجد توقيع أبيه محفورا داخل الغطاء. نشرت حفيدة العجوز القصة على الإنترنت، فتوافد عليه هواة الساعات القديمة من كل مكان، واضطر إلى تعليم ابنته الصنعة كي تساعده في العمل.
      questions:
        - ["لماذا فكر سليم في بيع الدكان؟", "ما الذي دفع سليما إلى التفكير في التخلي عن محله؟"]
        - ["لماذا رفض سليم أن يأخذ أجرا من العجوز؟", "ما سبب امتناع سليم عن قبول المال من السيدة المسنة؟"]
        - ["كيف عرف هواة الساعات بقصة سليم؟", "بأي وسيلة وصلت حكاية سليم إلى محبي الساعات القديمة؟"]
    - passage: >-
        تحول الألواح الشمسية ضوء الشمس إلى كهرباء بواسطة خلايا مصنوعة من السيليكون. وقد انخفض سعرها كثيرا في العقد الأخير بسبب اتساع الإنتاج، فانتشرت على أسطح المنازل والمصانع. غير أن كفاءتها تتراجع حين تشتد الحرارة، كما أن الغبار المتراكم قد يحجب ربع الضوء في شهر واحد، ولذلك تستعمل المحطات الصحراوية آلات تنظفها ليلا دون ماء. وتخزن الطاقة الفائضة في بطاريات لاستعمالها بعد الغروب. ويبلغ عمر اللوح نحو خمسة وعشرين عاما يمكن بعدها تدوير زجاجه وإطاره.
      questions:
        - ["لماذا انخفض سعر الألواح الشمسية؟", "ما الذي جعل ألواح الطاقة الشمسية أرخص ثمنا؟"]
        - ["كيف تنظف المحطات الصحراوية ألواحها من الغبار؟", "ما الوسيلة المتبعة لإزالة الأتربة عن الألواح في محطات الصحراء؟"]
        - ["كم يبلغ عمر اللوح الشمسي؟", "كم سنة يدوم لوح الطاقة الشمسية؟"]
    - passage: >-
        السكري من النوع الثاني مرض مزمن تضعف فيه استجابة الجسم لهرمون الأنسولين فيرتفع السكر في الدم. ومن أعراضه المبكرة العطش الشديد وكثرة التبول والتعب. وتزيد السمنة وقلة الحركة احتمال الإصابة به، وكذلك وجوده في العائلة. ويشخص المرض بتحليل للدم بعد صيام ثماني ساعات. وإذا أهمل علاجه أضر بالكلى وشبكية العين وأعصاب القدمين. ويبدأ العلاج عادة بتغيير الغذاء والمشي نصف ساعة يوميا، فإن لم يكف ذلك وصف الطبيب أقراصا تخفض السكر، وقد يحتاج بعض المرضى إلى الحقن.
      questions:
        - ["ما الأعراض المبكرة لمرض السكري؟", "اذكر العلامات الأولى التي تدل على الإصابة بداء السكري."]
        - ["كيف يشخص مرض السكري؟", "ما الفحص الذي يكشف الإصابة بالسكري؟"]
        - ["ما الأعضاء التي تتضرر إذا أهمل علاج السكري؟", "أي أجزاء الجسم يؤذيها السكري حين يترك دون علاج؟"]
held out:
  English:
    - passage: >-
        The Velden canal was dug between 1823 and 1831 to carry coal from the hills to the textile mills. Most of the labourers were farmers who had lost their land in the floods of the previous decade. The canal climbs ninety metres through a flight of twenty-two locks, fed by a reservoir at the summit. Traffic collapsed once the railway opened, since trains made the trip in hours and did not stop for ice. Volunteers cleared the channel in the 1980s, and today it is used mostly by holiday boats and anglers.
      questions:
        - ["What was the Velden canal meant to transport?", "Which cargo was the Velden canal originally dug for?"]
        - ["Why did traffic on the canal collapse?", "What caused the sharp decline in the waterway's use?"]
        - ["Where does the water for the locks come from?", "What supplies the locks with water?"]
    - passage: >-
        An octopus has no bones, so it can squeeze through any gap larger than its beak. Two thirds of its nerve cells lie in its arms, which can taste what they touch. It changes colour in a fraction of a second by stretching tiny sacs of pigment in the skin. When attacked, it releases a cloud of ink and jets away backwards. The female lays her eggs only once, and guards them for months without eating. She dies soon after they hatch, which is why the young must learn everything by themselves.
      questions:
        - ["How does an octopus change its colour?", "By what mechanism can an octopus alter the hue of its skin?"]
        - ["What does an octopus do when a predator attacks?", "How do octopuses defend themselves from enemies?"]
        - ["What happens to the female after her eggs hatch?", "Once the young have emerged from the eggs, what becomes of the mother?"]
    - passage: >-
        Tenants must pay the rent by the third day of each month, by bank transfer. A deposit of two months' rent is held in a protected account and returned within three weeks of moving out. Cats and caged birds are allowed, but dogs need the landlord's written consent. The landlord repairs the heating, the roof and the plumbing, while the tenant looks after the garden. Either side may end the lease with sixty days' notice. The landlord may enter the flat only after giving a day's warning, except in an emergency.
      questions:
        - ["Is a tenant allowed to keep a dog in the flat?", "May renters have a dog living in the apartment?"]
        - ["When does the tenant get the deposit back?", "How soon after leaving is the security deposit repaid?"]
        - ["Who is responsible for fixing the heating?", "Whose job is it to repair a broken heater?"]
    - passage: >-
        Tomas had driven the night bus for nineteen years when he found a violin case under the back seat. There was no name on it, only a pawn ticket tucked beneath the strings. Instead of handing it to the depot, where lost things were auctioned after a month, he visited the pawnshop on his day off. The owner remembered a student who had redeemed the violin that very week. Tomas waited outside the music school for three afternoons before he saw her. She thanked him by playing on his bus all the way to the terminus.
      questions:
        - ["Why did Tomas not hand the violin in at the depot?", "What kept Tomas from leaving the instrument with the depot's lost property?"]
        - ["What clue helped Tomas to find the owner of the violin?", "How was Tomas able to trace the person the violin belonged to?"]
        - ["How did the student thank Tomas?", "In what way did the young musician show Tomas her gratitude?"]
    - passage: >-
        A password manager stores all of a user's passwords in one encrypted file. The file is unlocked by a master password, which the provider never sees and cannot reset. Because the program fills in a password only on the site where it was saved, it also protects against fake login pages. Most managers can generate long random passwords and warn when one has appeared in a leak. Experts advise printing a recovery code and keeping it somewhere safe. The main risk is malware on the user's own computer.
      questions:
        - ["How does a password manager protect against fake login pages?", "Why does using a password manager help to defeat phishing sites?"]
        - ["Can the provider reset a forgotten master password?", "If I forget my master password, is the company able to restore it?"]
        - ["What is the main risk of using a password manager?", "Name the biggest danger that users of password managers face."]
    - passage: >-
        Glaciers form where more snow falls in winter than melts in summer. Over the years the lower layers are pressed into dense ice, which looks blue because it absorbs red light. The ice creeps downhill under its own weight, scraping valleys into the shape of a U. Rocks that it carries are left at its end in ridges called moraines. Many large rivers in Asia depend on meltwater in the dry season. As glaciers retreat, lakes collect behind the loose moraines and can burst without warning, flooding the villages below.
      questions:
        - ["Why does glacier ice look blue?", "What gives the ice of a glacier its blue colour?"]
        - ["What are the ridges of rock at a glacier's end called?", "Give the term for the piles of stones that a glacier deposits at its tip."]
        - ["Why are retreating glaciers a danger to villages?", "How does the shrinking of glaciers threaten nearby settlements?"]
  Arabic:
    - passage: >-
        بنيت قلعة الصخرة الحمراء في القرن الثاني عشر لحماية طريق الحجاج من قطاع الطرق. وجلبت حجارتها من واد قريب على ظهور البغال. وفي داخلها صهريج ضخم يجمع مياه الأمطار، وبفضله صمدت حاميتها أمام حصار دام أحد عشر شهرا. وقد هدم زلزال قوي برجها الشمالي فهجرها الجنود، ثم اتخذها الرعاة مأوى لأغنامهم زمنا طويلا. وعثر علماء الآثار فيها حديثا على رسائل كان يحملها الحمام الزاجل. واليوم يقام في ساحتها كل صيف مهرجان للشعر والموسيقى يحضره آلاف الزوار من أنحاء البلاد.
      questions:
        - ["لماذا بنيت قلعة الصخرة الحمراء؟", "ما الغرض من تشييد قلعة الصخرة الحمراء؟"]
        - ["كيف صمدت الحامية أمام الحصار الطويل؟", "ما الذي مكن جنود القلعة من تحمل الحصار شهورا؟"]
        - ["ماذا وجد علماء الآثار في القلعة؟", "ما الذي اكتشفه الأثريون داخل الحصن؟"]
    - passage: >-
        الشعاب المرجانية مستعمرات من حيوانات دقيقة تبني هياكل من الكلس في المياه الدافئة الضحلة. وتعيش في أنسجتها طحالب تمدها بالغذاء وتمنحها ألوانها الزاهية. فإذا ارتفعت حرارة البحر طرد المرجان هذه الطحالب فابيض لونه وقد يموت جوعا. وتؤوي الشعاب ربع أنواع الأسماك البحرية، كما تكسر الأمواج فتحمي الشواطئ من التآكل. ويتميز مرجان البحر الأحمر بقدرته على تحمل الحرارة، ولذلك يدرسه العلماء أملا في إنقاذ غيره. ومن أخطر ما يهدده مراسي القوارب ومياه الصرف.
      questions:
        - ["لماذا يبيض لون المرجان؟", "ما سبب فقدان الشعاب المرجانية ألوانها؟"]
        - ["كيف تحمي الشعاب المرجانية الشواطئ؟", "ما دور المرجان في وقاية السواحل من التآكل؟"]
        - ["لماذا يدرس العلماء مرجان البحر الأحمر؟", "ما سر اهتمام الباحثين بشعاب البحر الأحمر؟"]
    - passage: >-
        يحق لكل مسافر على الدرجة السياحية حقيبة واحدة لا يزيد وزنها على ثلاثة وعشرين كيلوغراما، إضافة إلى حقيبة يد صغيرة. وتفرض رسوم على الوزن الزائد تقل إلى النصف إذا دفعت عبر الموقع قبل السفر. ويمنع وضع بطاريات الليثيوم في الحقائب المشحونة لأنها قد تشتعل. وتنقل عربات الأطفال والكراسي المتحركة مجانا. وإذا لم تصل الحقيبة فعلى المسافر إبلاغ مكتب الأمتعة قبل مغادرة المطار، وتعد الحقيبة مفقودة بعد واحد وعشرين يوما، وعندها يصرف لصاحبها تعويض مالي.
      questions:
        - ["لماذا يمنع وضع بطاريات الليثيوم في الحقائب المشحونة؟", "ما علة حظر بطاريات الليثيوم في الأمتعة المسجلة؟"]
        - ["ماذا يفعل المسافر إذا لم تصل حقيبته؟", "ما الإجراء المطلوب من الراكب عند تأخر وصول أمتعته؟"]
        - ["كيف يمكن تخفيض رسوم الوزن الزائد؟", "ما السبيل إلى دفع مبلغ أقل عن الوزن الإضافي؟"]
    - passage: >-
        عينت ليلى معلمة في قرية جبلية لا تصلها السيارات في الشتاء. لاحظت أن نصف التلاميذ يغيبون في موسم قطف الزيتون لأنهم يساعدون أهلهم في الحقول. فلم تعاقبهم، بل نقلت دروسها إلى البساتين وصارت تعلمهم الحساب بوزن المحصول وعد الأشجار. اعترض المدير أول الأمر خوفا من المفتش، لكنه غير رأيه حين نال تلاميذها أعلى الدرجات في المحافظة. وفي نهاية العام أهداها الأهالي شجرة زيتون غرسوها باسمها عند باب المدرسة، فقررت أن تبقى في القرية ولا تطلب النقل.
      questions:
        - ["لماذا كان التلاميذ يغيبون عن المدرسة؟", "ما سبب تغيب الطلاب عن الدراسة؟"]
        - ["ما الذي جعل المدير يغير رأيه؟", "لماذا تراجع مدير المدرسة عن اعتراضه؟"]
        - ["ماذا أهدى الأهالي إلى ليلى في نهاية العام؟", "ما الهدية التي قدمها سكان القرية لليلى آخر السنة؟"]
    - passage: >-
        تنمو شجرة البن في المرتفعات الاستوائية حيث تعتدل الحرارة وتكثر الأمطار. وتقطف ثمارها باليد حين يحمر لونها، ثم تجفف تحت الشمس وتنزع قشرتها. ولا تظهر رائحة القهوة المعروفة إلا بعد التحميص، وكلما طال التحميص زادت المرارة وقلت الحموضة. وقد انتشر شربها من اليمن، حيث استعان بها المتصوفة على السهر، ثم حملها التجار من ميناء المخا إلى العالم. وينصح الخبراء بحفظ الحبوب في وعاء محكم بعيدا عن الضوء، وبطحنها قبل التحضير مباشرة كي لا تفقد نكهتها.
      questions:
        - ["كيف يؤثر طول التحميص في طعم القهوة؟", "ماذا يحدث لمذاق البن إذا حمص مدة أطول؟"]
        - ["لماذا شرب المتصوفة في اليمن القهوة؟", "ما الغاية التي تناول الصوفيون اليمنيون القهوة من أجلها؟"]
        - ["ما أفضل طريقة لحفظ حبوب البن؟", "كيف ينبغي تخزين حبوب القهوة؟"]
    - passage: >-
        يحتاج البالغ إلى سبع ساعات من النوم على الأقل كل ليلة، ويحتاج المراهق إلى أكثر من ذلك. وفي أثناء النوم العميق يثبت الدماغ ما تعلمه في النهار، ولهذا يضر السهر بالطلاب قبل الامتحان. ويؤخر الضوء الأزرق الصادر عن الشاشات إفراز الهرمون الذي يجلب النعاس. كما يبقى أثر المنبهات في الجسم ست ساعات تقريبا. وقد ربطت الدراسات قلة النوم بزيادة الوزن لأنها تفتح الشهية للسكريات. أما القيلولة فمفيدة إذا لم تتجاوز عشرين دقيقة وكانت في أول فترة الظهيرة.
      questions:
        - ["كيف تؤثر الشاشات في النوم؟", "لماذا يصعب النوم بعد النظر إلى شاشة الهاتف؟"]
        - ["لماذا تؤدي قلة النوم إلى زيادة الوزن؟", "وضح العلاقة بين نقص النوم والسمنة."]
        - ["ما المدة المناسبة للقيلولة؟", "كم دقيقة ينبغي أن تستغرق غفوة الظهيرة؟"]
