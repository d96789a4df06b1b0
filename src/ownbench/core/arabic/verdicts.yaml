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
"The metric that decides is {metric}.":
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
