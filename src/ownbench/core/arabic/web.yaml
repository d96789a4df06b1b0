# The browser, and what the web pages refuse. The Arabic is model-written.
"Pair them with -m OLD=NEW.":
  "اربط بينهم بالخيار `-m OLD=NEW`."
"run {id} has {names}, and no {unpaired}.":
  "في التشغيل {id} يوجد {names}، ولا يوجد {unpaired}."
"new":
  "جديدة"
"gone":
  "محذوفة"
"with another request or reference":
  "بطلب آخر أو إجابة مرجعية أخرى"
"{items}; left out here: {others}":
  "{items}؛ والمستبعَد هنا: {others}"
"Run the earlier candidates again with these scorers, which reuses their answers.":
  "أعد تشغيل المرشحين السابقين بهذه المصحّحات، وستُستخدم إجاباتهم المحفوظة."
"The scorer of {metric} changed, so its gap may not be the answers' doing.":
  "تغيّر مصحّح {metric}، فقد لا يكون الفارق بسبب الإجابات."
"The gap is in the {role}'s own scores, which people's do not correct.":
  "الفارق في درجات ال{role} نفسه، دون تعديل بتصحيح البشر."
"runs {id} and {other} share no item.":
  "لا عنصر مشترك بين التشغيلين {id} و{other}."
"Name two runs of one benchmark, on the same half.":
  "اختر تشغيلين لاختبار واحد، على النصف نفسه."
"run {id} has no candidate '{name}'.":
  "ليس في التشغيل {id} مرشح باسم «{name}»."
"a run does not differ from itself.":
  "لا يختلف التشغيل عن نفسه."
"Name two runs, or pass -m OLD=NEW.":
  "اختر تشغيلين، أو استخدم `-m OLD=NEW`."
"run {id} has no {absent}.":
  "ليس في التشغيل {id} {absent}."
"Run {id} has no {absent}, so it is left out.":
  "ليس في التشغيل {id} {absent}، فاستُبعد."
"The gaps are in the suite's raw scores, with no chance floors.":
  "الفوارق في الدرجات الخام للمجموعة، دون طرح درجة التخمين."
"data":
  "البيانات"
"other columns":
  "أعمدة أخرى"
"changed in {items}":
  "تغيّرت في {items}"
"Run {id} has {outcomes}, left out here.":
  "في التشغيل {id} نقص بمقدار {outcomes}، لا يدخل في الحساب هنا."
"What was not measured could undo the gap.":
  "ما لم يُقَس قد يلغي الفارق."
"run {id} stopped candidates early, so their scores are of different items.":
  "أوقف التشغيل {id} مرشحين مبكرًا، فدرجاتهم على عناصر مختلفة."
"code":
  "الشيفرة"
"prompt":
  "الموجّه"
"system message":
  "تعليمات النظام"
"repeats":
  "المحاولات"
"model":
  "النموذج"
"address":
  "العنوان"
"revision":
  "المراجعة"
"version":
  "الإصدار"
"model that answered":
  "النموذج الذي أجاب"
"own prompt":
  "الموجّه الخاص"
"own system message":
  "تعليمات النظام الخاصة"
"examples":
  "الأمثلة"
"scorer {name}":
  "المصحّح {name}"
"parameter {name}":
  "الإعداد {name}"
"{moved} by {points}":
  "{moved} بمقدار {points}"
"{who}: {metric} {moved} (95% interval {ends}){beyond}, with {fixed:,} fixed and {broken:,} broken.":
  "{who}: المقياس {metric} {moved} (فترة الثقة 95٪: {ends}){beyond}. العناصر التي تحسّنت {fixed:,}، والتي ساءت {broken:,}."
"Run {new}":
  "التشغيل {new}"
"{run} is better in places and worse in others":
  "{run} أفضل في مواضع وأسوأ في أخرى"
"What changed":
  "ما الذي تغيّر"
"{candidate}: no item was measured in both runs.":
  "{candidate}: لم يُقَس أي عنصر في التشغيلين معًا."
"{candidate}: no item's {metric} changed.":
  "{candidate}: لم تتغير قيمة {metric} في أي عنصر."
", which is more than chance":
  "، وهو فارق لا تفسّره الصدفة"
" It is worse by {worse}.":
  " وهو أسوأ في {worse}."
"{candidate} (was {before_of})":
  "{candidate} (كان {before_of})"
"{run} is {word} than run {old}, by {names}":
  "{run} {word} من التشغيل {old} في {names}"
"{run} cannot be told from run {old}":
  "لا يظهر فرق بين {run} والتشغيل {old}"
"{run} scores as run {old} does, on every item":
  "درجات {run} تطابق درجات التشغيل {old} في كل عنصر"
"rose":
  "ارتفع"
"fell":
  "انخفض"
"is level":
  "لم يتغير"
"a dispute takes some items and a reason.":
  "يحتاج الاعتراض إلى عناصر وسبب."
"Say what seems wrong.":
  "اذكر ما يبدو خاطئًا."
"there is no benchmark '{name}'.":
  "لا يوجد اختبار باسم «{name}»."
"Check the id.":
  "تحقق من المعرّف."
"'{name}' has no finished run {run}.":
  "ليس في «{name}» تشغيل مكتمل برقم {run}."
"Check the number.":
  "تحقق من الرقم."
"'{name}' has no item '{id}'.":
  "ليس في «{name}» عنصر بالمعرّف «{id}»."
"this item has no dispute on record.":
  "لا اعتراض مسجّل على هذا العنصر."
"Reload the page.":
  "حدّث الصفحة."
"Open the private link that `ownbench serve` printed for you.":
  "افتح الرابط الخاص الذي طبعه لك الأمر `ownbench serve`."
"This address is not the server's. Add it with --allow-host.":
  "هذا ليس عنوان الخادم. أضفه بالخيار `--allow-host`."
"Requests from other sites are refused.":
  "الطلبات القادمة من مواقع أخرى مرفوضة."
"the run has no item {number}.":
  "ليس في التشغيل عنصر برقم {number}."
"Pick one from its list.":
  "اختر عنصرًا من قائمته."
"this file is sealed.":
  "هذا الملف مختوم."
"there is no run {id}.":
  "لا يوجد تشغيل برقم {id}."
"Pick one from the history.":
  "اختر تشغيلًا من السجل."
"a suite has no items of its own.":
  "ليس لمجموعة الاختبارات عناصر خاصة بها."
"Open one of its benchmarks.":
  "افتح أحد اختباراتها."
"It was edited. ownbench keeps no copy to show.":
  "جرى تعديلها. ولا يحتفظ ownbench بنسخة منها ليعرضها."
"{what} of {who}":
  "{what} لدى {who}"
"items":
  "العناصر"
"Some requests or references differ.":
  "بعض الطلبات أو الإجابات المرجعية مختلفة."
"'{name}' is no {what} here.":
  "القيمة «{name}» غير صالحة هنا لـ{what}."
"'{text}' is no {key} number.":
  "القيمة «{text}» ليست رقمًا صالحًا لـ{key}."
"Check the address.":
  "تحقق من العنوان."
"The results could not be read. Reload, or see the server's terminal.":
  "تعذّرت قراءة النتائج. حدّث الصفحة، أو انظر في طرفية الخادم."
"Run it without --until-decided, which reuses its answers.":
  "شغّله دون `--until-decided`، وستُستخدم إجاباته المحفوظة."
"this item is no longer in the benchmark.":
  "لم يعد هذا العنصر في الاختبار."
"this item is no longer disputed.":
  "لم يعد هذا العنصر موضع خلاف."
"the answer was changed while you read it.":
  "تغيّرت الإجابة أثناء قراءتك لها."
"this item was answered or changed meanwhile.":
  "أُجيب عن هذا العنصر أو تغيّر في هذه الأثناء."
"Look at it again.":
  "انظر فيه مجددًا."
"a note holds {most:,} characters at most.":
  "لا يزيد عدد حروف الملاحظة على {most:,}."
"Shorten it.":
  "اختصرها."
"the rubric has changed.":
  "تغيّرت معايير التقييم."
"Reload the page and read it.":
  "حدّث الصفحة واقرأها."
"your last item has been adjudicated, so it cannot be changed.":
  "بتّ المحكّم في عنصرك الأخير، فلا يمكن تغييره."
"this link cannot do that.":
  "لا يسمح هذا الرابط بذلك."
"the benchmark was sealed with this answer, so it cannot be changed here.":
  "خُتم الاختبار بهذه الإجابة، فلا يمكن تغييرها هنا."
"Ask its owner to dispute the reference.":
  "اطلب من صاحبه الاعتراض على الإجابة المرجعية."
