# The decision page. The Arabic is model-written.
"another set of items":
  "مجموعة أخرى من العناصر"
"your own catalog entry, with all that it refers to":
  "مُدخَلك الخاص في الفهرس، مع كل ما يشير إليه"
"{evidence} None of them is among these items.":
  "{evidence} ولا شيء منها بين هذه العناصر."
"other references":
  "إجابات مرجعية أخرى"
"run {run}":
  "التشغيل {run}"
"the items without this run":
  "العناصر دون هذا التشغيل"
"other scores":
  "درجات أخرى"
"They score differently on {items}.":
  "تختلف درجاتهم في {items}."
"{items}. Check them for a wrong reference or a scorer that is too strict.":
  "وقع ذلك في {items}. ابحث عن إجابة مرجعية خاطئة أو مصحّح متشدد."
"Items that no candidate got right":
  "عناصر لم يُصب فيها أي مرشح"
"For all of them, run `ownbench compare --outcomes outcomes.xlsx`.":
  "لعرضها كلها، شغّل `ownbench compare --outcomes outcomes.xlsx`."
"Item ":
  "العنصر "
" Those where {choice} does worse come first.":
  " وفي أولها ما كان فيه {choice} أسوأ."
"Sealed item ":
  "عنصر مختوم "
"Read as ":
  "فُهمت على أنها "
"Where the candidates disagree":
  "أين يختلف المرشحون"
"Item":
  "العنصر"
"The marks stand for {names}, in that order.":
  "العلامات تخص {names}، بهذا الترتيب."
" · right answer: ":
  " · الإجابة الصحيحة: "
"{n} more":
  "المزيد ({n})"
"Answer":
  "الإجابة"
"not asked":
  "لم يُسأل"
"January":
  "يناير"
"February":
  "فبراير"
"March":
  "مارس"
"April":
  "أبريل"
"May":
  "مايو"
"June":
  "يونيو"
"July":
  "يوليو"
"August":
  "أغسطس"
"September":
  "سبتمبر"
"October":
  "أكتوبر"
"November":
  "نوفمبر"
"December":
  "ديسمبر"
"{day} at {time} UTC":
  "{day} الساعة {time} بالتوقيت العالمي"
"{n:,} more":
  "المزيد ({n:,})"
"The other {n}":
  "البقية ({n})"
"Items":
  "العناصر"
"By ":
  "بحسب "
"thin":
  "قليلة"
"A clear result":
  "نتيجة واضحة"
"As good as any, within your margin":
  "لا يقل عن غيره، ضمن هامشك"
"Not settled yet":
  "لم يُحسم بعد"
"No recommendation":
  "لا توصية"
"{name} is not compared here: {why}.{rules} On other items, those of the open half (run {run}{judged}), it scored {scored}{beside}.":
  "{name} ليس في هذه المقارنة: {why}.{rules} وفي عناصر أخرى، هي عناصر النصف المفتوح (التشغيل {run}{judged})، كانت درجته {scored}{beside}."
"Each bar draws a score's interval.":
  "كل شريط يرسم فترة الثقة لدرجة."
"Scores on different versions are compared only through the items that they share.":
  "لا تُقارن درجات الإصدارات المختلفة إلا عبر عناصرها المشتركة."
"US dollars per 1,000 requests":
  "دولار أمريكي لكل 1,000 طلب"
"p95 latency (seconds)":
  "زمن الاستجابة بالثواني، عند المئين 95"
"{text} · incomplete":
  "{text} · غير مكتمل"
"it was left out of this run":
  "لم يُدرج في هذا التشغيل"
"it may not see sealed items":
  "لا يُسمح له برؤية العناصر المختومة"
" Your requirements rule it out: {unmet}.":
  " ومتطلباتك تستبعده: {unmet}."
", and {choice} {scored}":
  "، ودرجة {choice} {scored}"
"; judge: {judged}":
  "؛ الحَكَم: {judged}"
"Under each score is its 95% interval.":
  "تحت كل درجة فترة الثقة 95٪."
"A rank is a range where the items cannot put candidates in order.":
  "يُعرض الترتيب مدًى حين لا تكفي العناصر لترتيب المرشحين."
"The candidates{judged}":
  "المرشحون{judged}"
"Rank":
  "الترتيب"
"Scores in detail":
  "الدرجات بالتفصيل"
"A thin slice has fewer than {thin} independent items: read it as a hint.":
  "الشريحة القليلة عناصرها المستقلة أقل من {thin}: خذها مؤشرًا فحسب."
"Version":
  "الإصدار"
"Score then":
  "الدرجة حينها"
"Shared items":
  "العناصر المشتركة"
"Change on them":
  "التغيّر فيها"
"Then, on this version":
  "ما يعادلها في هذا الإصدار"
"Cost per 1,000 requests":
  "تكلفة كل 1,000 طلب"
"Response time (p95)":
  "زمن الاستجابة (p95)"
"rough, from few requests":
  "تقريبي، من طلبات قليلة"
"The result is incomplete: {outcomes} could not be measured.":
  "النتيجة غير مكتملة: تعذّر القياس في {outcomes}."
"Candidates were stopped early, so their scores rest on fewer items.":
  "أُوقف مرشحون مبكرًا، فدرجاتهم مبنية على عناصر أقل."
"This is the open half, on which a prompt or a model may have been tuned.":
  "هذا هو النصف المفتوح، وربما ضُبط عليه موجّه أو نموذج."
"This is not the latest run of {name}; that is run {later}.":
  "ليس هذا أحدث تشغيل لـ{name}، فالأحدث هو التشغيل {later}."
"The sealed half has been looked at {consulted} times. Each look that steers a change makes its scores a little too kind.":
  "عدد مرات الاطلاع على النصف المختوم {consulted}. وكل اطلاع يقود إلى تعديل يرفع درجاته قليلًا فوق الحقيقة."
"{n} of {name}":
  "{n} من {name}"
"Several variants were tried on this benchmark: {several}. The best of several tries tends to score higher than it will in use.":
  "جُرّبت عدة صيغ على هذا الاختبار: {several}. وأفضل التجارب تميل درجتها إلى أن تفوق أداءها عند الاستخدام."
"Also run on {name}, but not compared here: {absent}.":
  "شُغّل أيضًا على {name} ولم يدخل هذه المقارنة: {absent}."
" ◆ is the choice, and ● is tied with it.":
  " العلامة ◆ للمختار، و● لمن يتعادل معه."
" ◆ is the choice.":
  " العلامة ◆ للمختار."
"p50 and p95 are the times within which half and 95% of answers come.":
  "يصل نصف الإجابات خلال الزمن p50، وتصل 95٪ منها خلال الزمن p95."
"Score (%)":
  "الدرجة (٪)"
"By kind of request{mark}":
  "بحسب نوع الطلب{mark}"
"Does it answer the same way twice?{mark}":
  "هل يجيب بالطريقة نفسها مرتين؟{mark}"
"Against earlier versions":
  "مقارنةً بالإصدارات السابقة"
"The only one that qualifies":
  "المؤهل الوحيد"
"95% interval {interval}":
  "فترة الثقة 95٪: {interval}"
"Could be worse by":
  "قد يقل عن الأفضل بمقدار"
"your margin is {margin}":
  "هامشك بمقدار {margin}"
"Lead in wins minus losses":
  "التقدم في فارق الفوز والخسارة"
"Lead over the next":
  "التقدم على التالي"
" (95% interval {interval})":
  " (فترة الثقة 95٪: {interval})"
"choice":
  "المختار"
"ruled out":
  "مستبعَد"
"any candidate":
  "أي مرشح"
"The {what} is not known for {whose}.":
  "لا معلومات عن {what} لدى {whose}."
"95% interval {low} to {high}":
  "فترة الثقة 95٪: من {low} إلى {high}"
"; worst to best case {extremes}":
  "؛ أسوأ الحالات وأفضلها {extremes}"
"Higher and further left is better.":
  "الأفضل هو الأعلى والأقرب إلى اليسار."
"Flaky":
  "التقلّب"
"{path} (its SHA-256 starts with {digest})":
  "{path} (تبدأ بصمته SHA-256 بـ{digest})"
"the scorer {name}":
  "المصحّح {name}"
"Run it again":
  "أعد التشغيل"
"the scorer":
  "المصحّح"
"The items came from memory or from a pipe. Save them as {file}.":
  "جاءت العناصر من الذاكرة أو من أمر آخر. احفظها باسم {file}."
"Python functions were handed over for {loose}. Save them in a file, and put its name and theirs in the config.":
  "مُرّرت دوال بايثون لـ{loose}. احفظها في ملف، وضع اسمه وأسماءها في ملف الإعدادات."
"The items are in the project's store. In another folder, bring them there with `ownbench backup` and `ownbench restore`.":
  "العناصر في مخزن المشروع. انقلها إلى مجلد آخر بالأمرين `ownbench backup` و`ownbench restore`."
"A new project takes each benchmark's newest data. The commits used are listed above.":
  "يأخذ المشروع الجديد أحدث بيانات كل اختبار. والمراجعات المستخدمة مذكورة أعلاه."
"People's grades are in the project's store. `ownbench backup` and `ownbench restore` carry them to another folder; without them its {role} is unchecked.":
  "تصحيحات البشر في مخزن المشروع. ينقلها `ownbench backup` و`ownbench restore` إلى مجلد آخر، ومن دونها يبقى ال{role} بلا تحقق."
"Text that is sealed now stands as {hidden}, so that part cannot be repeated.":
  "النص المختوم الآن يظهر هكذا {hidden}، فلا يمكن تكرار ذلك الجزء."
"Keys stand as {mask}. Put yours in their place.":
  "تظهر المفاتيح هكذا {mask}. ضع مفاتيحك مكانها."
"ownbench did not ask the candidates, so it has no protocol by which to ask them again.":
  "لم يسأل ownbench المرشحين، فليس لديه بروتوكول يسألهم به من جديد."
"Put these files in a new folder, at the same paths:":
  "ضع هذه الملفات في مجلد جديد، بالمسارات نفسها:"
"Then run:":
  "ثم شغّل:"
"This repeats the comparison:":
  "هذا الأمر يكرر المقارنة:"
"No command was recorded. A probe or an audit repeats its own runs.":
  "لم يُسجَّل أي أمر. فحص التلوث والتدقيق يكرران تشغيلاتهما بنفسيهما."
"Save this as ":
  "احفظ هذا باسم "
"{lines} lines":
  "عدد الأسطر {lines}"
"The new report should show the protocol ":
  "ينبغي أن يُظهر التقرير الجديد البروتوكول "
". Use ownbench {ownbench}, and set any keys in the environment. A model that samples, or that its vendor has changed, may answer differently.":
  ". استخدم الإصدار {ownbench} من ownbench، وضع المفاتيح في متغيرات البيئة. وقد تختلف إجابات نموذج يولّد عشوائيًا أو غيّره مورّده."
"audit":
  "تدقيق"
"scan":
  "مسح"
"probe":
  "فحص تلوث"
"The scorer does not give some right answers full marks.":
  "لا يعطي المصحّح بعض الإجابات الصحيحة الدرجة الكاملة."
"The scorer gives credit for an empty answer.":
  "يعطي المصحّح درجة لإجابة فارغة."
"One answer given to every item scores too well.":
  "إجابة واحدة لكل العناصر تنال درجة أعلى مما ينبغي."
"Some items repeat others.":
  "بعض العناصر مكررة."
"The same request has different right answers.":
  "للطلب الواحد إجابات صحيحة مختلفة."
"Some items have no right answer.":
  "بعض العناصر بلا إجابة صحيحة."
"One place among the choices is right too often.":
  "موضع واحد بين الخيارات يصح أكثر مما ينبغي."
"The longest choice is right too often.":
  "الخيار الأطول يصح أكثر مما ينبغي."
"Some prompts hold their own answer.":
  "بعض الموجّهات تتضمن إجابتها."
"Nearly every item gives all candidates the same score.":
  "كل العناصر تقريبًا تعطي المرشحين الدرجة نفسها."
"Some references may be wrong.":
  "قد تكون بعض الإجابات المرجعية خاطئة."
"Some kinds of request score far below the rest.":
  "بعض أنواع الطلبات درجاتها أدنى كثيرًا من غيرها."
"Scores fall on long requests.":
  "تنخفض الدرجات في الطلبات الطويلة."
"Scores fall in later turns.":
  "تنخفض الدرجات في أدوار المحادثة المتأخرة."
"The order changes when errors count by how grave they are.":
  "يتغير الترتيب إذا حُسبت الأخطاء بحسب جسامتها."
"Most errors are on items that every candidate fails.":
  "معظم الأخطاء في عناصر يخفق فيها كل المرشحين."
"Its score depends on how the question is put.":
  "درجته تتوقف على صياغة السؤال."
"It favours one place among the choices.":
  "يفضّل موضعًا واحدًا بين الخيارات."
"The winner depends on how the question is put.":
  "الفائز يتوقف على صياغة السؤال."
"Its confidence does not say how often it is right.":
  "ثقته لا تدل على نسبة إصابته."
"Items were found in the corpus.":
  "وُجدت عناصر في مجموعة النصوص."
"Items were found in the corpus in other words.":
  "وُجدت عناصر في مجموعة النصوص بصياغة أخرى."
"It scores higher on the items that were found in the corpus.":
  "درجته أعلى في العناصر التي وُجدت في مجموعة النصوص."
"The decision does not stand without the items found.":
  "لا يصمد القرار دون العناصر التي وُجدت."
"It scores lower on variants of the items.":
  "درجته أدنى في صيغ معدَّلة من العناصر."
"It scores lower on items that are newer than its training.":
  "درجته أدنى في العناصر الأحدث من تدريبه."
"It seems to know the order of the items.":
  "يبدو أنه يعرف ترتيب العناصر."
"It finishes items better when their data set is named.":
  "يكمل العناصر أفضل حين يُذكر اسم مجموعة بياناتها."
"It finishes items word for word.":
  "يكمل العناصر حرفيًا."
"It does about as well on hard items as on easy ones.":
  "أداؤه في العناصر الصعبة قريب من أدائه في السهلة."
"It finds the items' wording unusually likely.":
  "صياغة العناصر مألوفة له أكثر من المعتاد."
"No audit of these items is on record, so wrong references or leaks would go unseen.":
  "لا تدقيق مسجّل لهذه العناصر، فقد تمر إجابات مرجعية خاطئة أو تسريبات دون أن تُكتشف."
"Items and scorer":
  "العناصر والمصحّح"
"Wrong references, duplicates, a scorer that misreads answers":
  "إجابات مرجعية خاطئة، وتكرار، ومصحّح يسيء قراءة الإجابات"
"Corpus scan":
  "مسح مجموعة النصوص"
"The items in training data, documents or prompts":
  "ورود العناصر في بيانات التدريب أو المستندات أو الموجّهات"
"Contamination probe":
  "فحص التلوث"
"Signs that a model was trained on the items":
  "علامات على أن نموذجًا تدرّب على العناصر"
"Brittleness":
  "الحساسية للصياغة"
"Scores that depend on how the question is put":
  "درجات تتوقف على صياغة السؤال"
"Confidence":
  "الثقة"
"Whether a model knows when it is wrong":
  "هل يعرف النموذج متى يخطئ"
" It concerns {items}.":
  " وذلك في {items}."
"These results have not been audited: the audit on record did not read them.":
  "لم تُدقَّق هذه النتائج: التدقيق المسجّل لم يقرأها."
"Audits are recorded in a project, and these scores were read outside one.":
  "تُسجَّل التدقيقات في مشروع، وهذه الدرجات قُرئت خارج أي مشروع."
"Audits":
  "التدقيق"
"Flagged earlier, and not by the latest check ({n})":
  "ما أُبلغ عنه سابقًا ولم يظهر في آخر فحص ({n})"
"Checks that found nothing or could not run ({n})":
  "فحوص لم تجد شيئًا أو تعذّر إجراؤها ({n})"
" on {benchmark}":
  " في {benchmark}"
", on {elsewhere}":
  "، على {elsewhere}"
". That may no longer hold.":
  ". وقد لا يصح ذلك الآن."
"An audit":
  "تدقيق"
"A {command}":
  "{command}"
"{audit} flagged {subject}{where}{what}":
  "نبّه {audit} إلى {subject}{where}{what}"
"The audits raised {flags}: {subjects}.":
  "أسفر التدقيق أيضًا عن {flags}: {subjects}."
"These scores use {references} found to be wrong and not yet corrected.":
  "تعتمد هذه الدرجات على {references} مما ثبت خطؤه ولم يُصحَّح بعد."
"These scores use {references} with an open dispute.":
  "تعتمد هذه الدرجات على {references} مما عليه اعتراض قائم."
"These scores use {references} that a ruling has since changed.":
  "تعتمد هذه الدرجات على {references} مما غيّره قرار المحكّم لاحقًا."
"Audit":
  "التدقيق"
"Status":
  "الحالة"
"Command":
  "الأمر"
"The {command} of {day} {did}":
  "{command} يوم {day} {did}"
"on these items (by their ids)":
  "على هذه العناصر (بحسب معرّفاتها)"
"on {elsewhere}":
  "على {elsewhere}"
"for {n} of {total} candidates":
  "لـ{n} من أصل {total} من المرشحين"
"for {n} of {total} benchmarks":
  "لـ{n} من أصل {total} من الاختبارات"
"{checks} could not run":
  "تعذّر إجراء {checks}"
"Done: nothing found":
  "أُجري ولم يجد شيئًا"
"Disputed references":
  "إجابات مرجعية معترَض عليها"
"And {rest:,} more, which `ownbench serve` lists.":
  "وغيرها ({rest:,})، يعرضها `ownbench serve`."
"{command} of {day}":
  "{command} يوم {day}"
"was of {elsewhere}":
  "كان على {elsewhere}"
"skipped it":
  "تخطّاه"
"Done: {flags}":
  "أُجري وأسفر عن {flags}"
"What was flagged":
  "ما نبّه إليه التدقيق"
"A check that finds nothing is no proof that all is well.":
  "الفحص الذي لا يجد شيئًا لا يثبت أن كل شيء سليم."
", disputed by ":
  "، اعترض عليه "
", and since changed by a ruling":
  "، ثم غيّره قرار المحكّم"
", and upheld":
  "، وقُبل الاعتراض"
"Not done":
  "لم يُجرَ"
"No record":
  "لا سجل له"
" Next: {next}":
  " الخطوة التالية: {next}"
"prompts":
  "الموجّهات"
"system messages":
  "تعليمات النظام"
"worked examples":
  "الأمثلة المحلولة"
"parameters":
  "الإعدادات"
"All were sent the same items, prompt and parameters, and were graded alike.":
  "أُرسلت إلى الجميع العناصر والموجّه والإعدادات نفسها، وصُحّحوا بالطريقة نفسها."
"A table of scores does not say how its candidates were asked or graded.":
  "جدول الدرجات لا يبيّن كيف سُئل مرشحوه ولا كيف صُحّحوا."
"Were all run the same way?":
  "هل شُغّل الجميع بالطريقة نفسها؟"
"Scores of different protocols are ranked together, so a gap may come from that.":
  "رُتّبت معًا درجات من بروتوكولات مختلفة، وقد يكون ذلك سبب الفارق."
"All were graded alike, but the answers of {files} came from files, and ownbench cannot see how they were asked.":
  "صُحّح الجميع بالطريقة نفسها، لكن إجابات {files} جاءت من ملفات، ولا يرى ownbench كيف طُلبت."
"Yes":
  "نعم"
"Another tool ran them. Its logs agree on the task, as far as they record it.":
  "شغّلتهم أداة أخرى. وسجلاتها متفقة في المهمة، بقدر ما تسجّله منها."
"The table names one protocol, which ownbench cannot check.":
  "يذكر الجدول بروتوكولًا واحدًا، ولا يستطيع ownbench التحقق منه."
"None":
  "لا شيء"
"A change of prompt or scorer can move a score more than a change of model. Ask whoever made the table, or run the candidates with `ownbench run`.":
  "قد يغيّر تبديل الموجّه أو المصحّح الدرجة أكثر من تبديل النموذج. اسأل من أعدّ الجدول، أو شغّل المرشحين بالأمر `ownbench run`."
"Only one candidate was tested.":
  "اختُبر مرشح واحد فقط."
"No":
  "لا"
"Their {differing} differ, so whole systems are compared, not models alone.":
  "يختلفون في {differing}، فالمقارنة بين أنظمة كاملة لا بين النماذج وحدها."
"Their providers were sent different parameters.":
  "أُرسلت إلى مزوّديهم إعدادات مختلفة."
"What {own} does with a request is set in its own service.":
  "ما يفعله {own} بالطلب مضبوط في خدمته نفسها."
"Some candidates were asked fewer items.":
  "سُئل بعض المرشحين عن عناصر أقل."
"Some outcomes are missing for {lacking}.":
  "بعض النتائج ناقصة لدى {lacking}."
"A parameter was refused for {refused}.":
  "رُفض أحد الإعدادات لدى {refused}."
"Several model versions answered for {changed}.":
  "أجابت عدة إصدارات للنموذج عن {changed}."
"Sent as {params}":
  "أُرسلت هكذا {params}"
"What answered":
  "من أجاب"
"Its own settings":
  "إعداداته الخاصة"
"Version {version}":
  "الإصدار {version}"
"All had the same task and grading.":
  "المهمة والتصحيح واحدان للجميع."
"Precision":
  "الدقة"
"Recall":
  "الاستدعاء"
" These are the {n} of {classes:,} classes in the commonest mistakes.":
  " هذه أكثر الفئات خطأً: {n} من {classes:,}."
"Every metric":
  "كل المقاييس"
"named a class":
  "ذكر فئة"
"gave a value":
  "أعطى قيمة"
"; {n:,} not measured":
  "؛ لم يُقَس {n:,}"
"Failures to find, and failures to answer":
  "الإخفاق في الاسترجاع والإخفاق في الإجابة"
"Points lost, with the 95% interval":
  "النقاط المفقودة، مع فترة الثقة 95٪"
"By class":
  "بحسب الفئة"
"By field":
  "بحسب الحقل"
"Precision is how often it was right when it {what}, and recall how many of the true ones it got. F1 balances the two. Those where {focus} is weakest come first.":
  "الدقة هي نسبة إصابته حين {what}، والاستدعاء نسبة ما وجده من الصحيح. ويوازن F1 بينهما. وفي أولها ما كان فيه {focus} أضعف."
"Which classes are confused":
  "الفئات التي تختلط"
"The items of each cell":
  "عناصر كل خلية"
"Item by item, against the best of the others":
  "عنصرًا بعنصر، مقابل أفضل الآخرين"
"By {metric}, {focus} lost {first} where it had missed a relevant passage, which better retrieval could win back, and {second} where it had them all, which is up to the prompt or the model.":
  "في {metric}، كانت خسارة {focus} بمقدار {first} حين فاته مقطع ذو صلة، وهذه قد يعوّضها استرجاع أفضل، وبمقدار {second} حين توفرت له كل المقاطع، وهذه مردّها الموجّه أو النموذج."
"Each row is a right answer, and each column what was given. A number leads to its items.":
  "كل صف إجابة صحيحة، وكل عمود ما أُجيب به. يقود كل عدد إلى عناصره."
"{more:,} more in `ownbench serve`.":
  "المزيد ({more:,}) في `ownbench serve`."
"Gap":
  "الفارق"
"Result":
  "النتيجة"
"p, corrected":
  "قيمة p المصحَّحة"
"to find":
  "في الاسترجاع"
"to answer":
  "في الإجابة"
"Right answer":
  "الإجابة الصحيحة"
" taken for ":
  " حُسبت على أنها "
", right":
  "، صحيحة"
"Cost for each solved task":
  "تكلفة كل مهمة منجزة"
"{a} against {b}":
  "{a} مقابل {b}"
"The same for ":
  "الجدول نفسه للمقياس "
"{how} Tests are corrected by Holm's method for {comparisons}. Empty, cut-off and refused answers count as wrong; failed calls and blank scores are left out.":
  "{how} صُحّحت الاختبارات بطريقة هولم لما مجموعه {comparisons}. الإجابات الفارغة والمبتورة والمرفوضة تُعدّ خاطئة، أما الاستدعاءات الفاشلة والدرجات الفارغة فلا تدخل في الحساب."
"a {role} that people have not checked":
  "{role} لم يتحقق منه البشر"
"{text} That is by {grades}.":
  "{text} وهذا بحسب {grades}."
"Is the gap larger than the noise?":
  "هل الفارق أكبر من أثر الصدفة؟"
"{choice} alone {how}, so the choice rests on no gap.":
  "{choice} وحده {how}، فالاختيار لا يقوم على فارق."
" that meets the requirements":
  " يستوفي المتطلبات"
"{choice} beats every rival{among} by more than chance would explain.":
  "يتفوق {choice} على كل منافس{among} بفارق لا تفسّره الصدفة."
"{beaten_by} beats {choice}, but by at most {loss}, within your margin of {margin}.":
  "يتفوق {beaten_by} على {choice}، لكن بما لا يزيد على {loss}، وذلك ضمن هامشك ({margin})."
"{choice} is ahead, and no worse than any rival{among}. Its lead is not clear enough to name a winner.":
  "{choice} متقدم، ولا يقل عن أي منافس{among}. لكن تقدمه ليس واضحًا بما يكفي لإعلان فائز."
"{opening} is at most {loss} worse than the best, within your margin of {margin}.":
  "{opening} لا يقل عن الأفضل بأكثر من {loss}، وذلك ضمن هامشك ({margin})."
" About {more_items:,} more items would most likely settle it.":
  " يُرجَّح أن يُحسم الأمر بعناصر إضافية عددها نحو {more_items:,}."
"These results cannot tell {tied} apart":
  "لا تكفي هذه النتائج للتمييز بين {tied}"
"{choice} leads, but too little was measured to be sure":
  "{choice} متقدم، لكن ما قيس لا يكفي للتأكد"
"Not yet":
  "ليس بعد"
"{opening}; the choice could be {loss} worse.{more}":
  "{opening}، وقد يقل المختار عن الأفضل بمقدار {loss}.{more}"
"It does not decide":
  "لا أثر له في القرار"
"No candidate can be chosen. In {decided:,} of {pairs} the gap is larger than the noise.":
  "لا يمكن اختيار أي مرشح. الفارق أكبر من أثر الصدفة في {decided:,} من {pairs}."
"Items were asked in a seeded random order, and each candidate only while it could change the verdict. At least half of the 5% error rate goes to betting tests and intervals, which hold whenever a run stops; the rest goes to the usual ones, for candidates that were asked every item. The verdict is corrected for the number of candidates, and the table for the number of pairs.":
  "طُرحت العناصر بترتيب عشوائي قابل للتكرار، وسُئل كل مرشح ما دام قد يغيّر الحكم. نصف معدل الخطأ (5٪) على الأقل لاختبارات وفترات تصح متى توقف التشغيل، والباقي للاختبارات المعتادة، للمرشحين الذين سُئلوا عن كل العناصر. الحكم معدَّل بحسب عدد المرشحين، والجدول بحسب عدد الأزواج."
"grades of which some are in doubt":
  "درجات بعضها موضع شك"
"No gap":
  "لا فارق"
"is within the limits so far":
  "ضمن الحدود حتى الآن"
"meets the requirements":
  "يستوفي المتطلبات"
"Yes, but it does not matter":
  "نعم، لكنه لا يهم"
"Probably":
  "على الأرجح"
"{tied} are tied, and {choice}":
  "يتعادل {tied}، و{choice}"
"No, and it need not be":
  "لا، ولا يلزم ذلك"
"Outcomes that were not measured could open or close it.":
  "النتائج التي لم تُقَس قد توسّعه أو تلغيه."
"Pair":
  "الزوج"
"Gap in points":
  "الفارق بالنقاط"
"Each score is the {role}'s on all items, corrected by people's grades of a random sample (prediction-powered inference). Gaps and tests follow from these.":
  "كل درجة هي درجة ال{role} على كل العناصر، معدَّلةً بتصحيح البشر لعيّنة عشوائية (الاستدلال المدعوم بالتنبؤ). ومنها تُحسب الفوارق والاختبارات."
"Each pair is compared on the same items, which tells more than whether their intervals overlap above. A tie means that these items cannot tell the two apart, not that they are equal.":
  "يُقارن كل زوج على العناصر نفسها، وهذا أدق من النظر في تداخل فترتيهما أعلاه. والتعادل يعني أن هذه العناصر لا تميّز بينهما، لا أنهما متساويان."
"{metric} is a figure of the whole set. Its intervals and paired tests are the jackknife's, widened for what a rare class or a long text could hide.":
  "{metric} رقم يخص المجموعة كلها. فتراته واختباراته الزوجية بطريقة حذف عنصر في كل مرة، موسَّعةً لما قد تخفيه فئة نادرة أو نص طويل."
" These are {n} of the {total:,} pairs.":
  " هذه {n} من أصل {total:,} من الأزواج."
"The {rate} is all errors over the length of all references, with a gamma interval. Candidates are compared with a sign-flip test.":
  "{rate} هو مجموع الأخطاء مقسومًا على طول كل الإجابات المرجعية، بفترة غاما. ويُقارن المرشحون باختبار قلب الإشارة."
"Intervals are 95% score intervals. Candidates are compared with a sign-flip test (McNemar's, on right and wrong answers).":
  "الفترات هي فترات ثقة 95٪. ويُقارن المرشحون باختبار قلب الإشارة (اختبار ماكنيمار، حين تكون الإجابة صحيحة أو خاطئة)."
"against {b}":
  "مقابل {b}"
"Who ran it, and when?":
  "من شغّله، ومتى؟"
"Kappa is agreement beyond chance: 0 is what guessing gives, and 1 is full agreement.":
  "معامل كابا هو الاتفاق الزائد على الصدفة: 0 ما يعطيه التخمين، و1 اتفاق تام."
"{who} ran it on {moment}.":
  "شغّله {who} في {moment}."
"Not measured. It takes items that two people have labelled.":
  "لم يُقَس. يحتاج إلى عناصر قيّمها شخصان."
"Unknown. If a model graded these answers, nothing here shows how well.":
  "غير معروف. إن كان نموذج قد صحّح هذه الإجابات فلا شيء هنا يبيّن جودة تصحيحه."
"The account {user}":
  "الحساب {user}"
"An unrecorded account":
  "حساب غير مسجّل"
"{who} imported another tool's logs on {day}. Who ran that is not recorded.":
  "استورد {who} سجلات أداة أخرى في {day}. ولم يُسجَّل من شغّلها."
" It reused stored answers, the oldest from {day}.":
  " واستُخدمت إجابات محفوظة، أقدمها من {day}."
" Who recorded the answers of {files}, and when, is not known.":
  " ولا يُعرف من سجّل إجابات {files}، ولا متى."
"; it took {time}":
  "، وانتهى خلال {time}"
"since {day}":
  "منذ {day}"
"Everything that was run":
  "كل ما جرى تشغيله"
"Runs":
  "التشغيلات"
"Protocols":
  "البروتوكولات"
"Can the grading be trusted?":
  "هل يُوثق بالتصحيح؟"
"Not measured. Nothing here shows that two people would agree on the right answers.":
  "لم يُقَس. لا شيء هنا يبيّن أن شخصين سيتفقان على الإجابات الصحيحة."
"Not measured":
  "لم يُقَس"
" The check on it was overridden: {override}":
  " جرى تجاوز التحقق منه: {override}"
"Not measured for these items and this kind of run.":
  "لم يُقَس لهذه العناصر وهذا النوع من التشغيل."
" `ownbench judge {name}` draws answers for people to grade.":
  " يسحب الأمر `ownbench judge {name}` إجابات ليصحّحها البشر."
"Not measured. {caution}":
  "لم يُقَس. {caution}"
"Kappa":
  "معامل كابا"
"Another tool wrote these logs, and ownbench reads no author from them.":
  "كتبت هذه السجلات أداة أخرى، ولا يقرأ ownbench منها اسم صاحبها."
"A table of scores does not say who made it, or when.":
  "جدول الدرجات لا يبيّن من أعدّه ولا متى."
"Asked in this run":
  "طُلبت في هذا التشغيل"
"Stored earlier":
  "محفوظة من قبل"
"Tokens in":
  "الرموز الداخلة"
"Tokens out":
  "الرموز الخارجة"
"Cost in all":
  "التكلفة الكلية"
"Partly known":
  "معروف جزئيًا"
"Run":
  "التشغيل"
"Number {id}, started on {moment}{took}.":
  "رقم {id}، بدأ في {moment}{took}."
"As the machine gave them. Nothing verifies a name.":
  "كما ذكرهما الجهاز، ولا شيء يتحقق من الاسم."
"Software":
  "البرمجيات"
"This project holds {runs} of {models} on {benchmarks}, with {variants} in all. Every one is listed, so that a good result cannot be shown without the tries behind it.":
  "يشتمل هذا المشروع على {runs} باستخدام {models} في {benchmarks}، بمجموع {variants}. وكلها مذكورة، حتى لا تُعرض نتيجة جيدة دون التجارب التي سبقتها."
"Looks at the sealed half":
  "مرات الاطلاع على النصف المختوم"
"Benchmark":
  "الاختبار"
"Candidates":
  "المرشحون"
"When":
  "متى"
"Model":
  "النموذج"
"Variants tried":
  "الصيغ المجرَّبة"
"A variant is a distinct prompt, way of asking, set of parameters or version of a model's code on one benchmark. A try in which no answer was measured is none. Tries in other projects, and changes behind an endpoint or in a file of recorded answers, cannot be counted.":
  "الصيغة هي موجّه مختلف، أو طريقة سؤال، أو مجموعة إعدادات، أو إصدار من شيفرة النموذج، على اختبار واحد. ولا تُحسب تجربة لم تُقَس فيها أي إجابة. ولا يمكن إحصاء التجارب في مشاريع أخرى، ولا التغييرات داخل خدمة أو في ملف إجابات مسجّلة."
"{unfinished:,} unfinished":
  "غير المكتمل {unfinished:,}"
"and {aside:,} for audits":
  "وللتدقيق {aside:,}"
"{n:,} on {benchmark}":
  "{n:,} في {benchmark}"
"Raters' kappa":
  "معامل كابا للمقيّمين"
"Human ceiling":
  "السقف البشري"
"Who":
  "من"
"Kappa with the raters":
  "معامل كابا مع المقيّمين"
"Unknown":
  "غير معروف"
"Account":
  "الحساب"
"These scores were made elsewhere. How many other benchmarks, candidates or prompts were tried before these were picked is not known.":
  "حُسبت هذه الدرجات في مكان آخر. ولا يُعرف كم جُرّب من اختبارات أو مرشحين أو موجّهات قبل اختيارها."
"no such half":
  "لا نصف مختوم"
"Judge's agreement":
  "اتفاق الحَكَم"
"Scorer's agreement":
  "اتفاق المصحّح"
"The raters, with each other":
  "المقيّمون فيما بينهم"
"under a second":
  "أقل من ثانية"
" on ":
  " على "
"this page":
  "هذه الصفحة"
"counted right if they matched the reference":
  "عُدّت صحيحة إن طابقت الإجابة المرجعية"
"counted right if they gave the right label":
  "عُدّت صحيحة إن أعطت التصنيف الصحيح"
"counted right if they gave the reference, alone or in a sentence":
  "عُدّت صحيحة إن أعطت الإجابة المرجعية، وحدها أو في جملة"
"counted right if they held the reference":
  "عُدّت صحيحة إن تضمنت الإجابة المرجعية"
"counted right if they picked the right option":
  "عُدّت صحيحة إن اختارت الخيار الصحيح"
"counted right if their final answer matched the reference":
  "عُدّت صحيحة إن طابق جوابها النهائي الإجابة المرجعية"
"counted right if they gave the right number":
  "عُدّت صحيحة إن أعطت العدد الصحيح"
"counted right if they were mathematically equal to the reference":
  "عُدّت صحيحة إن ساوت الإجابة المرجعية رياضيًا"
"counted right if their code passed the tests":
  "عُدّت صحيحة إن اجتازت شيفرتها الاختبارات"
"read from the model's probabilities for the options":
  "قُرئت من احتمالات النموذج للخيارات"
"left to people's votes":
  "تُركت لتصويت الناس"
"the sealed half of ":
  "النصف المختوم من "
"the open half of ":
  "النصف المفتوح من "
"{candidates} on {up_to}{items} of {where}{name}":
  "اختبار {candidates} على {up_to}{items} من {where}{name}"
"the items, the prompt{stopping} and the scorer":
  "العناصر والموجّه{stopping} والمصحّح"
"A fingerprint of {covered}. Scores are comparable only under the same one.":
  "بصمة تشمل {covered}. ولا تُقارن الدرجات إلا ضمن البصمة نفسها."
"What exactly was tested?":
  "ما الذي اختُبر بالضبط؟"
"up to ":
  "ما يصل إلى "
"{what}. It has scores only: not the requests, nor how they were graded.":
  "{what}. فيه الدرجات فقط، دون الطلبات ودون طريقة تصحيحها."
"graded by a model, {names}":
  "صحّحها نموذج هو {names}"
"graded by {scorers}, and {metric} decides":
  "صُحّحت باستخدام {scorers}، والحاسم هو {metric}"
", each {repeats} times":
  "، وعدد مرات كل عنصر {repeats}"
"{what}{times}. Answers were {graded}.":
  "{what}{times}. والإجابات {graded}."
"Run {id}: {protocol}":
  "التشغيل {id}: {protocol}"
", the stopping rule":
  " وقاعدة التوقف"
"Rules":
  "القواعد"
"the benchmark ":
  "الاختبار "
"the table ":
  "الجدول "
"{what}, asked and graded by another tool.":
  "{what}، وتولّت السؤال والتصحيح أداة أخرى."
"{what}, a suite of {benchmarks}.":
  "{what}، وهو مجموعة من {benchmarks}."
"Protocol":
  "البروتوكول"
"half of the answers within {limit:g} s":
  "نصف الإجابات خلال {limit:g} ث"
"95% of answers within {limit:g} s":
  "95٪ من الإجابات خلال {limit:g} ث"
"at most ${limit:g} per 1,000 requests":
  "{limit:g} دولار على الأكثر لكل 1,000 طلب"
"a context of at least {limit:,} tokens":
  "سياق لا يقل عدد رموزه عن {limit:,}"
"at least {limit:g} requests a minute":
  "طلبات في الدقيقة لا تقل عن {limit:g}"
"Required: {required}.":
  "المطلوب: {required}."
"No hard requirement was set.":
  "لم يُحدَّد أي متطلب ملزم."
"Within the margin, the choice goes by {order}.":
  "ضمن الهامش، يكون الاختيار بحسب {order}."
"A loss of up to {margin} is taken not to matter.":
  "الخسارة التي لا تزيد على {margin} تُعدّ غير مهمة."
"How the file was read":
  "كيف قُرئ الملف"
"The benchmark's known flaws":
  "العيوب المعروفة للاختبار"
", sealed as ":
  "، مختوم بالبصمة "
"Sample":
  "العيّنة"
"A seeded random sample of at most {items}.":
  "عيّنة عشوائية قابلة للتكرار لا تزيد على {items}."
"Method":
  "الطريقة"
"Prompt":
  "الموجّه"
"Scorer of {name}":
  "مصحّح {name}"
"Scorer":
  "المصحّح"
"{first}, then {second}":
  "{first}، ثم {second}"
"Version {version} of {name}":
  "الإصدار {version} من {name}"
"The request as it is.":
  "الطلب كما هو."
"System message":
  "تعليمات النظام"
"Read from":
  "قُرئ من"
"How close is this to our traffic?":
  "ما مدى قربه من طلباتنا الفعلية؟"
"Nothing shows that these items resemble your real traffic.":
  "لا شيء يبيّن أن هذه العناصر تشبه طلباتك الفعلية."
"ownbench did not draw these items from your logs, so it cannot tell.":
  "لم يسحب ownbench هذه العناصر من سجلاتك، فلا يستطيع الحكم."
"The items were drawn {when} from a log of {requests}":
  "سُحبت العناصر {when} من سجل يشتمل على {requests}"
"No newer traffic has been checked.":
  "ولم تُفحص طلبات أحدث."
"at random by {by}, with {rates} the rate of the rest. Weights undo that":
  "عشوائيًا بحسب {by}، مع سحب {rates} من معدل الباقي. والأوزان تلغي أثر ذلك"
"It has no dates.":
  "وليس فيه تواريخ."
"This is a public benchmark. It is good for a shortlist; your own work may differ.":
  "هذا اختبار عام. يصلح لإعداد قائمة مختصرة، وقد يختلف عنه عملك."
"{name} is public, and models may have been trained on its items.":
  "الاختبار {name} عام، وربما تدرّبت النماذج على عناصره."
"{days} ago":
  "قبل {days}"
"today":
  "اليوم"
"A check on {day} found no shift.":
  "ولم يجد فحص يوم {day} أي تغيّر."
"Close to that log":
  "قريب من ذلك السجل"
"{text}, and stand for its mix. {since}":
  "{text}، وهي تمثّل توزيعه. {since}"
"at random":
  "عشوائيًا"
"at random, in proportion by {by}":
  "عشوائيًا، بالتناسب بحسب {by}"
"{name} at {rate:g} times":
  "{name} بمضاعِف {rate:g}"
"They run from {day} to {last}.":
  "وتمتد الطلبات من {day} إلى {last}."
"Not checked. ":
  "لم يُفحص. الأمر "
" tests a new log.":
  " يفحص سجلًا جديدًا."
"On {day}, {source} showed {found}.":
  "في {day}، أظهر {source} {found}."
"Each item counts by how much traffic it stands for.":
  "وزن كل عنصر بقدر ما يمثّله من الطلبات."
"All items count alike.":
  "كل العناصر متساوية الوزن."
" The score on {requests}, with {share:.0%} of the traffic, is measured and not estimated. A recorded answer to one is taken as what is always answered.":
  " الدرجة في {requests}، بنسبة {share:.0%} من الطلبات، مقيسة لا مقدَّرة. والإجابة المسجّلة عن أحدها تُعدّ إجابته الدائمة."
"Share of the log":
  "النسبة في السجل"
"Share of these items":
  "النسبة في هذه العناصر"
"Weight in the score":
  "الوزن في الدرجة"
"It is not your traffic":
  "ليست هذه طلباتك"
"It has drifted":
  "تغيّرت الطلبات"
"Partly":
  "جزئيًا"
"By {day} the traffic had shifted in {names}.":
  "بحلول {day} كانت الطلبات قد تغيّرت في {names}."
"The benchmark has a newer version, number {latest}.":
  "للاختبار إصدار أحدث، رقمه {latest}."
"The log's last request is from {day}.":
  "آخر طلب في السجل يعود إلى {day}."
"{kind} ({traffic:.0%} of traffic, {weight:.0%} here)":
  "{kind} ({traffic:.0%} من الطلبات، و{weight:.0%} هنا)"
"The mix differs from the log's in {off}.":
  "يختلف التوزيع عن توزيع السجل في {off}."
"The intervals on this page cover chance alone. They do not cover a difference between these items and your work. `ownbench sample LOG --into NAME` draws a benchmark from your own requests, in their real proportions.":
  "الفترات في هذه الصفحة تغطي أثر الصدفة وحده، ولا تغطي الفرق بين هذه العناصر وعملك. يسحب الأمر `ownbench sample LOG --into NAME` اختبارًا من طلباتك أنت، بنسبها الحقيقية."
"a shift in {names}":
  "تغيّرًا في {names}"
"no shift":
  "أن لا تغيّر"
"Kind of request":
  "نوع الطلب"
"The sample was due for a refresh on {day}.":
  "حان موعد تجديد العيّنة في {day}."
"The items carry weights, and the scores use them as they were given.":
  "للعناصر أوزان، وتستخدمها الدرجات كما أُعطيت."
"Log":
  "السجل"
"Drawn":
  "السحب"
"On {day}, {how}.":
  "في {day}، {how}."
"Weights":
  "الأوزان"
"Drift":
  "تغيّر الطلبات"
"Refresh":
  "التجديد"
", with {requests}. {period}":
  "، ويشتمل على {requests}. {period}"
"Due on {day}: ":
  "موعده {day}: "
"unknown":
  "غير معروف"
"A model wrote this translation. Where the two differ, the English page holds.":
  "كتب هذه الترجمة نموذج لغوي. وعند الاختلاف يُعتمد النص الإنجليزي."
"Before you rely on this":
  "قبل أن تعتمد على هذه النتيجة"
"In short":
  "باختصار"
"Nothing found":
  "لم يجد شيئًا"
"Not checked":
  "لم يُفحص"
"Flagged, {strength} evidence":
  "تنبيه بدليل {strength}"
"Flagged":
  "تنبيه"
"ownbench asked no model to judge these answers.":
  "لم يطلب ownbench من أي نموذج تحكيم هذه الإجابات."
"graded by the scorer {name}":
  "صحّحها المصحّح {name}"
", version {number}":
  "، الإصدار {number}"
"strong":
  "قوي"
"moderate":
  "متوسط"
"weak":
  "ضعيف"
"User":
  "المستخدم"
"Assistant":
  "المساعد"
"Result of a tool":
  "نتيجة أداة"
"Turns left out: {n}":
  "الأدوار المحذوفة: {n}"
