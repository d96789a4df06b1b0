# Verdicts, their reasons and their caveats. The Arabic is model-written.
", ":
  "، "
"; ":
  "؛ "
" and ":
  " و"
" or ":
  " أو "
"have people grade a sample of the answers, for `ownbench judge`":
  "اطلب من أشخاص تصحيح عيّنة من الإجابات، للأمر `ownbench judge`"
"on free text the scorer '{name}' only stands in for people, who have not checked it":
  "المصحّح «{name}» ينوب في النص الحر عن البشر فحسب، وهم لم يتحققوا منه"
"judge":
  "حَكَم"
"scorer":
  "مصحّح"
"shared words with a reference cannot tell a true answer from a false one":
  "الكلمات المشتركة مع الإجابة المرجعية لا تميّز الإجابة الصحيحة من الخاطئة"
"a model graded the answers, and people have not checked it":
  "الإجابات صحّحها نموذج لم يتحقق منه البشر"
"{points} (95% interval {low} to {high})":
  "{points} (فترة الثقة 95٪: من {low} إلى {high})"
"Choose {name}: {grounds}.":
  "اختر {name}: {grounds}."
"Your preferences favour {name}, but its {score} is too far behind {other} for your margin.":
  "تفضيلاتك ترجّح {name}، لكن درجته {score} تتأخر عن {other} بأكثر مما يسمح به هامشك."
"on {items}, {tied} are tied.":
  "في اختبار من {items}، يتعادل {tied}."
"These items cannot show how many more would settle it.":
  "لا يتبيّن من هذه العناصر كم يلزم غيرها للحسم."
"{words} of wins minus losses":
  "{words} في فارق الفوز والخسارة"
"For now choose {name}: {grounds}.":
  "اختر {name} في الوقت الحالي: {grounds}."
"The leader is {name}, with {score}.":
  "المتصدّر هو {name}، بدرجة {score}."
"it scored highest":
  "درجته هي الأعلى"
"no eligible rival beats it":
  "لا يتفوق عليه أي منافس مؤهل"
"Your preferences favour {name}, but {other} beats it.":
  "تفضيلاتك ترجّح {name}، لكن {other} يتفوق عليه."
"outcomes that were not measured leave {tied} too close to call.":
  "النتائج التي لم تُقَس تمنع الحسم بين {tied}."
"on {items}, {better} beats {name}, but only by {lead}.":
  "في اختبار من {items}، يتفوق {better} على {name}، لكن بفارق {lead} فقط."
"what was measured makes {name} the winner, but the rest could undo its lead.":
  "ما قيس يجعل {name} هو الفائز، لكن الباقي قد يُسقط تقدّمه."
"on {items}, {name} is ahead{rest}.":
  "في اختبار من {items}، يتقدم {name}{rest}."
"{items} cannot tell {tied} apart.":
  "لا يكفي اختبار من {items} للتمييز بين {tied}."
"The race stopped before their last items; `ownbench run` with these rules goes on.":
  "توقف السباق قبل آخر عناصرهم، ويستأنفه الأمر `ownbench run` بهذه القواعد."
"More human grades, or more items, would narrow that.":
  "يضيق هذا الفارق بمزيد من التصحيح البشري أو من العناصر."
"About {more:,} more items{where} would most likely settle it{also}.":
  "يُرجَّح أن يُحسم الأمر بعناصر إضافية{where} عددها نحو {more:,}{also}."
"Measuring the rest may settle it.":
  "قد يُحسم الأمر بقياس الباقي."
"The metric that decides is '{metric}'.":
  "المقياس الحاسم هو {metric}."
"Meanwhile, --judge MODEL gives a provisional choice.":
  "وإلى ذلك الحين، يعطي `--judge MODEL` اختيارًا مبدئيًا."
"No candidate meets the requirements.":
  "لا يستوفي أي مرشح المتطلبات."
"This choice is provisional because {why}: {next}.":
  "هذا الاختيار مبدئي، والسبب: {why}. الخطوة التالية: {next}."
"It scored {score}.":
  "درجته {score}."
"it scored {score} and beats {beaten} by more than chance":
  "درجته {score}، ويتفوق على {beaten} بفارق لا تفسّره الصدفة"
"{names} could be better, and may yet meet the limit on {metrics}":
  "قد تكون الأفضلية لـ{names}، مع احتمال استيفاء الحد المطلوب في {metrics}"
"It could be just over your margin of {margin} worse than the best.":
  "قد يقل عن الأفضل بما يزيد قليلًا على هامشك البالغ {margin}."
"It could be up to {loss} worse than the best, and your margin is {margin}.":
  "قد يقل عن الأفضل بما يصل إلى {loss}، وهامشك بمقدار {margin}."
" in {clusters}":
  " في {clusters}"
", but they are too few to rule out rare, large failures":
  "، لكن العناصر أقل من أن تنفي إخفاقات نادرة وكبيرة"
", in new clusters,":
  " من مجموعات جديدة"
", once the grader is checked":
  "، بعد التحقق من التصحيح"
" scored {score} but":
  " درجته {score} لكنه"
"{name}{aside} is ruled out: {reasons}.":
  "{name}{aside} مستبعَد: {reasons}."
"Also ruled out: {names}.":
  "واستُبعد أيضًا: {names}."
"By a model that people have not checked, the choice would be {longer}, but its answers are longer than those of {shorter}, and nothing shows that it does as well at equal length: {next}.":
  "بحسب نموذج لم يتحقق منه البشر، يكون الاختيار {longer}، لكن إجاباته أطول من إجابات {shorter}، ولا دليل على أنه يجاريه عند تساوي الطول. الخطوة التالية: {next}."
"By its grades they scored {first} and {second}.":
  "درجتاهما بتصحيحه {first} و{second}."
"{name} scored {score}, but a choice needs a second candidate.":
  "درجة {name} هي {score}، لكن الاختيار يحتاج إلى مرشح ثانٍ."
"every eligible rival":
  "كل منافس مؤهل"
"every rival":
  "كل منافس"
"Its lead over {name} is {lead}.":
  "يتقدم على {name} بفارق {lead}."
"It is also provisional because {clause}.":
  "وهو مبدئي لسبب آخر: {clause}."
"The choice of {name} is provisional because {clause}.":
  "اختيار {name} مبدئي، والسبب: {clause}."
"It is at most {loss} worse than the best, within your margin of {margin}.":
  "لا يقل عن الأفضل بأكثر من {loss}، وذلك ضمن هامشك ({margin})."
"It is no worse than any rival, though it does not lead clearly enough to win.":
  "لا يقل عن أي منافس، وإن لم يتقدم بوضوح يكفي للفوز."
"No eligible candidate got any item right. Check the prompt and the scorer.":
  "لم يُصب أي مرشح مؤهل في أي عنصر. راجع الموجّه والمصحّح."
"{unmeasured:,} of {total:,} for {candidate}":
  "{unmeasured:,} من {total:,} لدى {candidate}"
"Outcomes that were not measured ({shares}) could change the choice.":
  "قد يتغير الاختيار بالنتائج التي لم تُقَس ({shares})."
"it alone is within the limits so far":
  "هو وحده ضمن الحدود حتى الآن"
"As graded, {situation}":
  "بحسب التصحيح الحالي، {situation}"
"The highest score so far is {score}, by {name}.":
  "أعلى درجة حتى الآن {score}، وصاحبها {name}."
"it alone may meet the requirements":
  "هو وحده الذي قد يستوفي المتطلبات"
"it alone meets the requirements":
  "هو وحده يستوفي المتطلبات"
"as graded, {wins}":
  "بحسب التصحيح الحالي، {wins}"
"This choice is provisional: {situation}":
  "هذا الاختيار مبدئي: {situation}"
"{gap} points":
  "{gap} نقطة"
"{time} s":
  "{time} ث"
"<1 ms":
  "أقل من 1 ملّي ث"
"{time:.0f} ms":
  "{time:.0f} ملّي ث"
"{n:,} others":
  "غيرها ({n:,})"
"The corrected p decides. An interval is for its pair alone and is cautious about weights and clusters, so near 0 the two can differ.":
  "قيمة p المصحَّحة هي الحاسمة. فترة الثقة تخص زوجها وحده وتحتاط للأوزان والمجموعات، ولذا قد تختلفان قرب الصفر."
"Flaky is the share of items whose repeats scored differently. pass@k is the chance that at least one of k tries gets full marks, and pass^k that all do.":
  "التقلّب هو نسبة العناصر التي اختلفت درجات محاولاتها. و`pass@k` احتمال أن تنال محاولة واحدة على الأقل من `k` محاولات الدرجة الكاملة، و`pass^k` احتمال أن تنالها كلها."
"Gaps are in win rate. The margin applies to wins minus losses, which is twice as much.":
  "الفوارق محسوبة في معدل الفوز. ويسري الهامش على فارق الفوز والخسارة، وهو ضعف ذلك."
"met":
  "مستوفى"
"unproven":
  "لم يثبت"
"missed":
  "غير مستوفى"
"no answer":
  "بلا إجابة"
"truncated":
  "مبتورة"
"refused":
  "رفض"
"timeout":
  "انتهت المهلة"
"error":
  "خطأ تقني"
"judge error":
  "فشل الحَكَم"
"missing":
  "مفقودة"
"answer":
  "الإجابة"
"letter":
  "الحرف"
"text":
  "النص"
"summed":
  "بالمجموع"
"per character":
  "لكل حرف"
"per token":
  "لكل رمز"
"reasoning":
  "الاستدلال"
"form of answer":
  "صيغة الإجابة"
"normalisation":
  "التطبيع"
"chat template":
  "قالب المحادثة"
"The race used {calls:,} of the {full:,} calls of a full run ({share:.1%}) and saved {saved:,}. Each score is on the items that its candidate was asked; intervals and tests allow for stopping early.":
  "استخدم السباق {calls:,} من أصل {full:,} من استدعاءات التشغيل الكامل ({share:.1%}) ووفّر {saved:,}. كل درجة محسوبة على العناصر التي سُئل عنها مرشحها، والفترات والاختبارات تراعي التوقف المبكر."
"{low} to {high}":
  "من {low} إلى {high}"
"{estimate:z.3f} ({low:z.2f} to {high:z.2f})":
  "{estimate:z.3f} (من {low:z.2f} إلى {high:z.2f})"
"Version {version}. {labels}{kappa}":
  "الإصدار {version}. {labels}{kappa}"
"On these items the raters' kappa with each other is {coefficient}.":
  "معامل كابا بين المقيّمين في هذه العناصر {coefficient}."
"{opening} No candidate reached this human ceiling; {name} is nearest, at {coefficient}.":
  "{opening} لم يبلغ أي مرشح هذا السقف البشري، وأقربهم {name} بمعامل {coefficient}."
"{source}{at}{split}; entry {entry}, version {version}":
  "{source}{at}{split}؛ المُدخَل {entry}، الإصدار {version}"
"Part of the mean":
  "جزء من المتوسط"
"Metric":
  "المقياس"
"Other measures":
  "مقاييس أخرى"
" Only those answers were judged.":
  " ولم تُحكَّم إلا تلك الإجابات."
" A rival that is out of the race is not the best. Ranks are corrected for every pair, which the race did not need to settle, so they are wider.":
  " المنافس الذي خرج من السباق ليس الأفضل. أما المراتب فمعدَّلة بحسب الأزواج كلها، ولم يحتج السباق إلى حسمها، ولذلك جاءت أوسع."
"out of the race":
  "خرج من السباق"
"the race stopped once {name} was shown to be within the margin, before it could tell {tied} apart.":
  "توقف السباق حين ثبت أن {name} ضمن الهامش، قبل أن يميّز بين {tied}."
"people's grades correct no scores in a race":
  "التصحيح البشري لا يعدّل الدرجات في السباق"
"The race broke off undecided, {share:.1%} of the way through.":
  "انقطع السباق دون حسم بعد {share:.1%} من طريقه."
"No candidate could be stopped early, so the race saved no calls.":
  "تعذّر إيقاف أي مرشح مبكرًا، فلم يوفّر السباق أي استدعاء."
"not measured":
  "لم يُقَس"
"too few to bound it":
  "العدد أقل من أن يحدّه"
"undefined":
  "غير معرَّف"
" Their kappa is {coefficient}.":
  " معامل كابا بينهم {coefficient}."
" The sealed half has been consulted in {runs}.":
  " جرى الرجوع إلى النصف المختوم في {runs}."
"{opening} {names} reached this human ceiling, agreeing with them as well as they do with each other; these labels cannot show gains beyond it.":
  "{opening} بلغ {names} هذا السقف البشري، فالاتفاق معهم بقدر اتفاقهم فيما بينهم، ولا تكشف هذه التقييمات تحسنًا فوقه."
"no shared items":
  "لا عناصر مشتركة"
"tie":
  "تعادل"
"{word} (through a third)":
  "{word} (عبر مرشح ثالث)"
"{shots}-shot":
  "عدد الأمثلة {shots}"
" (not the standard {departs})":
  " (يخالف المعتاد في {departs})"
" on the hub, commit {revision}":
  " على المنصة، بالمراجعة {revision}"
", split {split}":
  "، القسم {split}"
"The winner is {choice}":
  "الفائز هو {choice}"
"{choice} is equivalent to the best":
  "{choice} مكافئ للأفضل"
"The provisional choice is {choice}":
  "الاختيار المبدئي هو {choice}"
"No choice can be named":
  "لا يمكن ترجيح أي مرشح"
"weighted":
  "بأوزان"
"decided by {metric}{checked}":
  "المقياس الحاسم {metric}{checked}"
"decides":
  "حاسم"
"must be {limit}":
  "المطلوب {limit}"
"better":
  "أفضل"
"worse":
  "أسوأ"
"log-probability of the {answer}":
  "لوغاريتم احتمال {answer}"
"generated {answer}":
  "توليد {answer}"
"choices shuffled":
  "الخيارات مخلوطة"
"seed {seed}":
  "البذرة {seed}"
"recorded outputs, asked in a way that ownbench cannot see":
  "إجابات مسجّلة، طُلبت بطريقة لا يراها ownbench"
"the {split} split":
  "القسم {split}"
"a sample of its {whole:,} items":
  "عيّنة من عناصره البالغة {whole:,}"
"chance is {chance:.1%}":
  "درجة التخمين {chance:.1%}"
"judged{how} by {names}: {label}":
  "بتحكيم{how} {names}: {label}"
"less is better":
  "الأقل أفضل"
"in the chat template":
  "ضمن قالب المحادثة"
"no chat template":
  "بلا قالب محادثة"
"chain of thought":
  "بتسلسل التفكير"
"scored by {scorer}":
  "المصحّح {scorer}"
"The scorer votes grades nothing. `ownbench rank` has the result of people's votes.":
  "المصحّح `votes` لا يعطي درجات. يعرض الأمر `ownbench rank` نتيجة تصويت الناس."
" on those items":
  " في تلك العناصر"
"Cause":
  "السبب"
"Commonest cause":
  "السبب الأكثر تكرارًا"
"in {outputs} the scorer had to guess what the answer is":
  "اضطر المصحّح إلى تخمين الإجابة في {outputs}"
"This race averaged each item's own {rate}. Run it without --until-decided for the pooled rate.":
  "حسب هذا السباق متوسط {rate} لكل عنصر على حدة. شغّله دون `--until-decided` للحصول على المعدل الإجمالي."
"{candidate}: {n:,} of {total:,} answers were cut off and count as wrong. If the limit is yours, raise max_tokens; if the model runs on, set `stop`.":
  "{candidate}: انقطعت {n:,} من أصل {total:,} من الإجابات، وتُعدّ خاطئة. إن كان الحد من عندك فارفع `max_tokens`، وإن كان النموذج يسترسل فاضبط `stop`."
"{name}: {answers} hold the reference among other words. If that is good enough, use --scorer label or --scorer fact; changing the scorer makes no calls.":
  "{name}: وردت الإجابة المرجعية بين كلمات أخرى في {answers}. إن كان ذلك يكفيك فاستخدم `--scorer label` أو `--scorer fact`، ولا يحتاج تغيير المصحّح إلى أي استدعاء."
"The latency of {batched} is a batch's; --batch-size 1 times one request.":
  "زمن استجابة {batched} هو زمن دفعة كاملة، ويقيس `--batch-size 1` زمن الطلب الواحد."
"Answers of {later} came through a batch API, so they have no latency. Their cost is shown at the ordinary price, of which half was paid.":
  "جاءت إجابات {later} عبر واجهة الدفعات، فلا زمن استجابة لها. وتُعرض تكلفتها بالسعر العادي، وقد دُفع نصفه."
"{n:,} for {candidate}":
  "{n:,} لدى {candidate}"
"Answers with no grade":
  "الإجابات التي بلا درجة"
"Blank or absent scores":
  "الدرجات الفارغة أو الغائبة"
"{what} are unmeasured and left out: {counts}.{why}":
  "{what} لم تُقَس ولا تدخل في الحساب: {counts}.{why}"
"These items cannot tell {guessing} from guessing ({chance:.1%}).":
  "لا تميّز هذه العناصر {guessing} عن التخمين ({chance:.1%})."
"{candidate}: its answers come from several model versions ({names}). --fresh asks the current one for all.":
  "{candidate}: إجاباته من عدة إصدارات للنموذج ({names}). يطلبها `--fresh` كلها من الإصدار الحالي."
"{candidate}: its server refused {names}, so it ran with the server's own setting.":
  "{candidate}: رفض خادمه {names}، فعمل بإعداد الخادم نفسه."
"calls failed or were not made":
  "الاستدعاءات فشلت أو لم تُجرَ"
"answers could not be graded":
  "الإجابات تعذّر تصحيحها"
", so its score{on} could be from {worst} to {best}":
  "، فقد تكون درجته{on} بين {worst} و{best}"
"{candidate}: {n:,} of {total:,} {what}{so}.{reason}":
  "{candidate}: {n:,} من أصل {total:,} من {what}{so}.{reason}"
"its own prompt":
  "موجّه خاص به"
"its own system message":
  "تعليمات نظام خاصة به"
"{name} ran with {own}.":
  "شُغّل {name} مع {own}."
"the run stopped early, so it shows nothing of {name}":
  "توقف التشغيل مبكرًا، فلا يدل على شيء في {name}"
" The first cause: {reason}":
  " السبب الأول: {reason}"
"{name} has no grade for {answers} of {whose}.{why}":
  "لا درجة في {name} لما مجموعه {answers} لدى {whose}.{why}"
"By {name}, {best} beats {choice}, by {lead}. If that matters more, pass --metric {metric}.":
  "في {name}، يتفوق {best} على {choice} بفارق {lead}. إن كان ذلك أهم عندك فاستخدم `--metric {metric}`."
"run it without --until-decided":
  "شغّله دون `--until-decided`"
"other or none":
  "غيرها أو لا شيء"
"none":
  "لا شيء"
"the {answers} that people skipped could overturn it":
  "تخطّى المصحّحون البشر عددًا من الإجابات ({answers}) قد يقلب النتيجة"
"The {role}":
  "ال{role}"
"{agreed}{ends} with people on {answers}":
  "{agreed}{ends} مع البشر في {answers}"
", {names},":
  " ({names})"
" ({low:z.2f} to {high:z.2f})":
  " (من {low:z.2f} إلى {high:z.2f})"
"{agreed}, corrected":
  "{agreed}، بعد التعديل"
"{who} has {measured}. Scores and gaps are corrected by their grades, to the share of answers that they would pass.":
  "حقق {who} {measured}. عُدّلت الدرجات والفوارق بتصحيحهم، لتعبّر عن نسبة الإجابات التي يقبلونها."
"a judge":
  "حَكَمًا"
"another judge or prompt":
  "حَكَمًا آخر أو موجّهًا آخر"
"the {role}'s scores":
  "درجات ال{role}"
"their place in the file":
  "موضعها في الملف"
"length":
  "الطول"
"have another person grade them, with `ownbench serve --grade`":
  "اطلب من شخص آخر تصحيحها، بالأمر `ownbench serve --grade`"
"{who} has {measured}. Scores and gaps are corrected for its bias by their grades.":
  "حقق {who} {measured}. عُدّلت الدرجات والفوارق بتصحيحهم لإزالة انحيازه."
"The {role}'s kappa with people is {kappa:z.2f}, under {least}. Rely on its scores only where people's grades correct them, or try {other}.":
  "معامل كابا بين ال{role} والبشر {kappa:z.2f}، وهو دون {least}. لا تعتمد درجاته إلا معدَّلةً بتصحيح البشر، أو جرّب {other}."
"The judge picks the first answer {share:.1%} of the time; a flip is a tie.":
  "يختار الحَكَم الإجابة الأولى في {share:.1%} من المرات، ويُعدّ انقلاب حكمه تعادلًا."
"the whole scale":
  "المدى كله"
"adds":
  "ترفع"
"costs":
  "تخفض"
"of win rate":
  "من معدل الفوز"
"beyond what people give":
  "فوق ما يعطيه البشر"
"With this {role}, doubling an answer's length {way} {effect} {what}.":
  "عند هذا ال{role}، مضاعفة طول الإجابة {way} درجتها بمقدار {effect} {what}."
"{judge} favours its own family, {names}, by {points} more than the other judges do.":
  "يحابي {judge} عائلته ({names}) بمقدار {points} أكثر من بقية الحكّام."
"The rows that people graded do not look like a random sample: they differ from the rest in {signs}. Kappa and corrected scores may be off.":
  "الصفوف التي صحّحها البشر لا تبدو عيّنة عشوائية، فهي تختلف عن الباقي في {signs}. قد لا يكون معامل كابا والدرجات المعدَّلة دقيقة."
"jury":
  "حَكَم الجماعي"
"{who} is uncalibrated for {lacking}, with too few human grades, so no score is corrected for its bias. So far it has {measured}.":
  "{who} غير معايَر لدى {lacking} لقلة التصحيح البشري، فلم تُعدَّل أي درجة لإزالة انحيازه. وقد حقق حتى الآن {measured}."
"{who} is uncalibrated: {why_not}.":
  "{who} غير معايَر: {why_not}."
"no person has checked its grades":
  "لم يتحقق أحد من درجاته"
"Score (corrected)":
  "الدرجة (معدَّلة)"
"Shared words":
  "الكلمات المشتركة"
"Score (uncalibrated)":
  "الدرجة (غير معايَرة)"
"Score":
  "الدرجة"
" (uncalibrated)":
  " (دون معايرة)"
"Candidate":
  "المرشح"
"Position: {consistent_pairs:,} of {pairs:,} verdicts, {share}, held when the order was swapped{picks}. A flip counts as a tie.":
  "ترتيب العرض: ثبت {consistent_pairs:,} من أصل {pairs:,} من الأحكام، أي {share}، عند تبديل الترتيب{picks}. ويُعدّ انقلاب الحكم تعادلًا."
"Raw win rate":
  "معدل الفوز الخام"
"The {role} alone":
  "ال{role} وحده"
", and it picked the first answer in {first} of its choices":
  "، واختار الإجابة الأولى في {first} من اختياراته"
" In the two orders it agreed with people on {right} of {labelled:,}.":
  " وافق البشر في الترتيبين في {right} من أصل {labelled:,}."
"its win rate":
  "معدل فوزها"
"the score, beyond people's,":
  "الدرجة، فوق ما يعطيه البشر،"
"Length: doubling an answer moves {what} by {signed} points.":
  "الطول: مضاعفة الإجابة تغيّر {what} بمقدار {signed} نقطة."
"The jury changed the ranking. Together: {order}. Alone, {others}.":
  "غيّر فريق الحكّام الترتيب. مجتمعين: {order}. ومنفردين: {others}."
"Self-preference: {judge} gives {names} {signed} points, beyond what the other judges give.":
  "محاباة الذات: يعطي {judge} لـ{names} {signed} نقطة فوق ما يعطيه بقية الحكّام."
"The jury did not change the ranking: each judge alone gives the same order.":
  "لم يغيّر فريق الحكّام الترتيب: كل حَكَم وحده يعطي الترتيب نفسه."
"questions with every answer right":
  "الأسئلة التي صحّت كل إجاباتها"
"F1 of shared words":
  "F1 للكلمات المشتركة"
"{metric} lost where a passage was missed":
  "خسارة {metric} حين فات مقطع"
"{metric} lost though none was missed":
  "خسارة {metric} ولم يفت أي مقطع"
", leaving out the very common requests":
  "، دون الطلبات الشائعة جدًا"
"{name} does significantly better on the open half ({higher}) than on the sealed one ({lower}){aside}. It may have been tuned on the open items; trust the sealed score.":
  "أداء {name} في النصف المفتوح ({higher}) أفضل بفارق دالّ منه في المختوم ({lower}){aside}. ربما ضُبط على العناصر المفتوحة، فاعتمد درجة النصف المختوم."
"quality":
  "الجودة"
"cost":
  "التكلفة"
"latency":
  "زمن الاستجابة"
"licence":
  "الترخيص"
"residency":
  "مكان التشغيل"
"region":
  "المنطقة"
"it {best} ({words} against {others})":
  "{best} ({words} مقابل {others})"
"your preferences go by {what}, which is known for it and not for {unknown}":
  "تفضيلاتك تعتمد على {what}، وذلك معروف لديه ومجهول لدى {unknown}"
"your preferences do not separate them, so its name decided":
  "تفضيلاتك لا تفصل بينهم، فحُسم الأمر بترتيب الأسماء"
"The {what} of {names} is unknown; knowing it could change the choice.":
  "لا معلومات عن {what} لدى {names}، وقد يتغير الاختيار بمعرفة ذلك."
"another of the tied has a better {what} than {others}":
  "أحد المتعادلين أفضل في {what} من {others}"
"it scored highest of those in the running":
  "درجته هي الأعلى بين المتنافسين"
"median latency":
  "وسيط زمن الاستجابة"
"p95 latency":
  "زمن الاستجابة (p95)"
"cost per 1,000 requests":
  "تكلفة كل 1,000 طلب"
"context length":
  "طول السياق"
"rate limit":
  "حد معدل الطلبات"
"{words} for {names}":
  "{words} لدى {names}"
"it scored highest of those left":
  "درجته هي الأعلى بين من بقي"
"its {what} is not declared":
  "لم يُصرَّح لديه عن {what}"
"its {what} is unknown":
  "لا معلومات لديه عن {what}"
"{candidate}: its {what} of {measured} is not measured closely enough to be sure which side of the limit of {limit} it is on.":
  "{candidate}: قياس {what} لديه ({measured}) لا تكفي دقته لمعرفة موقعه من الحد {limit}."
"has the preferred {term}":
  "هو المفضَّل من حيث {term}"
"costs less per 1,000 requests":
  "تكلفته أقل لكل 1,000 طلب"
"its {what} is {own}, not {allowed}":
  "{what} لديه {own}، والمطلوب {allowed}"
"its {what} is {offered:,.0f}, under {least:,.0f}":
  "{what} لديه {offered:,.0f}، أي دون {least:,.0f}"
"is faster at p95":
  "هو أسرع عند p95"
"its {what} is just over {found}":
  "{what} لديه فوق {found} بقليل"
"its {what} is {found}, over {limit}":
  "{what} لديه {found}، أي فوق {limit}"
"has an open licence":
  "ترخيصه مفتوح"
"not controlled":
  "خارج سيطرتك"
"controlled":
  "تحت سيطرتك"
"runs on your own machines":
  "يعمل على أجهزتك"
"there is a limit on {metric}, which was not measured here":
  "هناك حد على {metric}، ولم يُقَس هنا"
"its {metric} of {found} does not show that it is {wanted}":
  "قيمة {metric} لديه {found}، ولا تثبت أنها {wanted}"
"at least {limit}":
  "{limit} على الأقل"
"at most {limit}":
  "{limit} على الأكثر"
"add its scorer and run again, or drop the limit":
  "أضف مصحّحه وأعد التشغيل، أو احذف الحد"
" (95% interval {low} to {high})":
  " (فترة الثقة 95٪: من {low} إلى {high})"
"what was not measured decides whether its {metric} is {wanted}":
  "ما لم يُقَس هو الذي يحسم هل قيمة {metric} لديه {wanted}"
"more grades may":
  "قد يحسمه مزيد من التصحيح البشري"
"more items may":
  "قد يحسمه مزيد من العناصر"
"over {limit}":
  "فوق {limit}"
"under {limit}":
  "دون {limit}"
"its {metric} was not measured":
  "لم تُقَس لديه قيمة {metric}"
"measure it":
  "قِسها"
", by an unchecked {role}":
  "، بحسب {role} لم يُتحقق منه"
"its {metric} is {found}{by}, and must be {wanted}":
  "قيمة {metric} لديه {found}{by}، والمطلوب {wanted}"
"for {metric}, {doubt}":
  "في {metric}، {doubt}"
"measure the rest":
  "قِس الباقي"
"no sample can, so require such as '>=0.99'":
  "لا تثبت ذلك أي عيّنة، فاشترط حدًا مثل `>=0.99`"
"about {more:,} more items would":
  "تحسمه عناصر إضافية عددها نحو {more:,}"
"kappa {kappa:z.2f}":
  "معامل كابا {kappa:z.2f}"
"{agreed}, uncorrected":
  "{agreed}، دون تعديل"
"agreement {share:.0%}":
  "نسبة اتفاق {share:.0%}"
"uncalibrated":
  "غير معايَر بتقييم بشري"
"{candidate} is one of {tries:,} tries that these items cannot tell apart, so {points} of its score may be luck: expect about {score} in use. Its interval and the verdict allow for that.":
  "{candidate} واحد من تجارب عددها {tries:,} لا تميّز بينها هذه العناصر، فقد يكون في درجته حظ بمقدار {points}: توقّع نحو {score} عند الاستخدام. وفترة ثقته والنتيجة تراعيان ذلك."
" So do the intervals of {candidates}.":
  " وكذلك الفترات لدى {candidates}."
"Cost per 1,000":
  "تكلفة 1,000 طلب"
"Choose from: {names}":
  "اختر من: {names}"
"Did you mean '{name}'?":
  "هل تقصد «{name}»؟"
"{name} was recorded elsewhere, perhaps under another protocol than this.":
  "سُجّلت إجابات {name} في مكان آخر، وربما ببروتوكول غير هذا."
"{name} holds recorded letters, and the choices are shuffled here. Its score means nothing unless it saw them in this very order; --no-shuffle keeps the data's.":
  "إجابات {name} حروف مسجّلة، والخيارات هنا مخلوطة. لا معنى لدرجته إلا إن رآها بهذا الترتيب نفسه، ويُبقي `--no-shuffle` ترتيب البيانات."
"Two people labelled {doubled:,} of the {items}, and {ruled:,} went to adjudication{rest}.":
  "قيّم شخصان {doubled:,} من أصل {items}، وأُحيل منها إلى المحكّم {ruled:,}{rest}."
"The references {source} and were never double-labelled.":
  "الإجابات المرجعية {source} ولم يقيّمها شخصان قط."
"; the other references were never double-labelled":
  "، أما بقية الإجابات المرجعية فلم يقيّمها شخصان قط"
"came with the data":
  "جاءت مع البيانات"
"are one person's, if there are any,":
  "من وضع شخص واحد، إن وُجدت،"
"These items leave out strata that make up {uncovered:.1%} of the traffic.":
  "تُغفل هذه العناصر شرائح تشكّل {uncovered:.1%} من الطلبات."
"The labels of {items} changed after sealing and are not used. `ownbench seal {name}` makes a version with them.":
  "تغيّرت تقييمات {items} بعد الختم، ولا تُستخدم. ينشئ الأمر `ownbench seal {name}` إصدارًا يتضمنها."
"`ownbench judge {target}` has people grade a sample":
  "شغّل `ownbench judge {target}` ليصحّح البشر عيّنة"
"after `ownbench import`, `ownbench judge` has people grade a sample":
  "بعد `ownbench import`، شغّل `ownbench judge` ليصحّح البشر عيّنة"
"where they were run, `ownbench judge` has people grade a sample":
  "شغّل `ownbench judge` حيث جرى تشغيلها، ليصحّح البشر عيّنة"
"{next} of that benchmark, for a verdict on it alone":
  "{next} من ذلك الاختبار، للحصول على نتيجة له وحده"
"run it without --until-decided, and then {step}":
  "شغّله دون `--until-decided`، ثم {step}"
", or --scorer {name} makes it your own definition of right":
  "، أو اجعله تعريفك أنت للصواب بالخيار `--scorer {name}`"
"run {id} has not finished.":
  "لم يكتمل التشغيل {id}."
"If it was stopped, the same `ownbench run` command resumes it. To see an earlier run, pass a number below {id} to --run.":
  "إن كان قد توقف فالأمر `ownbench run` نفسه يستأنفه. ولعرض تشغيل أقدم، أعطِ `--run` رقمًا أقل من {id}."
"a suite has one score.":
  "لمجموعة الاختبارات درجة واحدة."
"Use --metric on one of its benchmarks.":
  "استخدم `--metric` مع أحد اختباراتها."
"a suite is sliced by benchmark.":
  "تُقسَّم مجموعة الاختبارات بحسب الاختبار."
"Use --by on one of its benchmarks.":
  "استخدم `--by` مع أحد اختباراتها."
"the items have no column '{name}'.":
  "ليس في العناصر عمود باسم «{name}»."
"{benchmark} counts as its judge scored it, uncalibrated. `ownbench judge {benchmark}` has people check the judge.":
  "يُحسب {benchmark} كما صحّحه حَكَمه، دون معايرة. شغّل `ownbench judge {benchmark}` ليتحقق البشر من الحَكَم."
"{what} has changed since people checked it":
  "طرأ تغيير على {what} منذ تحقق منه البشر"
"its model, prompt or rubric":
  "نموذجه أو موجّهه أو معاييره"
"it":
  "المصحّح"
"The baseline gave no whole answer {failed:,} times, and lost to any that did.":
  "لم يعطِ المرشح المرجعي إجابة كاملة في حالات عددها {failed:,}، وخسر فيها أمام كل من أعطاها."
"People skipped {skipped}. If those differ, the corrected scores are off.":
  "تخطّى البشر تصحيح {skipped}. إن كان ما تخطّوه يختلف عن الباقي فالدرجات المعدَّلة غير دقيقة."
"The judge {name} answered as {names}.":
  "أجاب الحَكَم {name} بالإصدارات {names}."
"The servers' replies show that the judge {name} is of the same family as {kin}, and judges favour their own.":
  "تُظهر ردود الخوادم أن الحَكَم {name} من عائلة {kin} نفسها، والحكّام يحابون عائلاتهم."
"In {answers} a field has one of the values that its reference lists, which counts as wrong. If the lists are of accepted values, pass --scorer-option 'any_of=*', or name their fields.":
  "في {answers} يحمل أحد الحقول قيمة واحدة مما تسرده إجابته المرجعية، ويُعدّ ذلك خطأ. إن كانت القوائم للقيم المقبولة فاستخدم `--scorer-option 'any_of=*'`، أو سمِّ حقولها."
"In {answers} a value counts as right by one of two readings, or under a key that is spelt otherwise. To settle a date or an amount, pass --scorer-option dates=dmy or decimal=. and their like.":
  "في {answers} عُدّت قيمة صحيحة بإحدى قراءتين، أو تحت مفتاح مكتوب بطريقة أخرى. لحسم تاريخ أو مبلغ استخدم `--scorer-option dates=dmy` أو `decimal=.` وما شابههما."
"This comparison is on the open half. All may see the sealed one, which decides: `ownbench run {name} --half sealed`.":
  "هذه المقارنة على النصف المفتوح. يُسمح للجميع برؤية النصف المختوم، وهو الحاسم: `ownbench run {name} --half sealed`."
" It is joined by {requests}.":
  " وقد ضُمّ إلى {requests}."
"This comparison is on the sealed half, which only controlled candidates have seen.":
  "هذه المقارنة على النصف المختوم، ولم يره إلا مرشحون تحت سيطرتك."
"This comparison is on a version that was not sealed.":
  "هذه المقارنة على إصدار لم يُختم."
"This comparison is on the open half, since {hosted} may not see sealed items.":
  "هذه المقارنة على النصف المفتوح، إذ لا يُسمح لـ{hosted} برؤية العناصر المختومة."
"The check on the raters' agreement was overridden: {override}":
  "جرى تجاوز التحقق من اتفاق المقيّمين: {override}"
"Of the {items} here, {n:,} had been {how} by {last}. Any model may have seen those since, so they cannot test a later one.":
  "من أصل {items} هنا، {how} {n:,} بحلول {last}. ربما رآها أي نموذج منذ ذلك الحين، فلا تصلح لاختبار نموذج أحدث."
"This comparison is on the sealed half, which a scorer's undeclared code saw.":
  "هذه المقارنة على النصف المختوم، وقد اطّلعت عليه شيفرة مصحّح غير مصرَّح عنها."
"This comparison is on the sealed half, whose items are no longer all sealed.":
  "هذه المقارنة على النصف المختوم، ولم تعد كل عناصره مختومة."
"published":
  "نُشر"
"released":
  "فُكّ ختم"
"{n:,} {status}":
  "{status}: {n:,}"
" `ownbench labels define` changes the options.":
  " يغيّر الأمر `ownbench labels define` الخيارات."
"'{text}' is not one of the labels.":
  "«{text}» ليس من التصنيفات."
"an answer needs from 1 to {most:,} characters.":
  "يجب أن يكون عدد حروف الإجابة بين 1 و{most:,}."
"Write the right answer.":
  "اكتب الإجابة الصحيحة."
"Write one of: {options}.":
  "اكتب واحدًا من: {options}."
"'{text}' is no answer to this question.":
  "«{text}» ليس جوابًا عن هذا السؤال."
"Steps":
  "الخطوات"
"Gave the bare label":
  "أعطى التصنيف وحده"
"Records wholly right":
  "السجلات الصحيحة بالكامل"
"Fields right":
  "الحقول الصحيحة"
"Instructions followed, strict":
  "التعليمات المتَّبعة، بتشدد"
"Prompts followed, loose":
  "الطلبات المتَّبعة، بتساهل"
"Instructions followed, loose":
  "التعليمات المتَّبعة، بتساهل"
"accuracy, summed":
  "نسبة الصواب، بالمجموع"
"accuracy, per character":
  "نسبة الصواب، لكل حرف"
"accuracy, per token":
  "نسبة الصواب، لكل رمز"
"Called the right functions":
  "استدعى الدوال الصحيحة"
"Made no call where none was wanted":
  "لم يستدعِ شيئًا حين لا يُطلب استدعاء"
