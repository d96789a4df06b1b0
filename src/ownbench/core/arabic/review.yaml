# The review of answers that differ. The Arabic is model-written.
"by people's grades it beats {beaten} by more than chance":
  "بحسب تصحيح البشر يتفوق على {beaten} بما لا تفسّره الصدفة"
"by people's grades no rival is ahead of it":
  "بحسب تصحيح البشر لا يتقدم عليه أي منافس"
"The lead of {first} over {second} is {lead}.":
  "يتقدم {first} على {second} بفارق {lead}."
"That does not show {rival} to be as good: it could be {points} behind.":
  "ولا يعني ذلك أن {rival} بالجودة نفسها، فقد يتأخر بمقدار {points}."
"People have yet to read where {a} and {b} differ.":
  "لم يقرأ البشر بعدُ ما يختلف فيه {a} و{b}."
"not read yet":
  "لم يُقرأ بعد"
"`{command}` settles it.":
  "يحسم ذلك الأمرُ `{command}`."
"Nothing is left to read. It would take a longer log, or a wider margin.":
  "لم يبقَ ما يُقرأ. يحتاج الحسم إلى سجل أطول أو هامش أوسع."
"No request has two answers to compare.":
  "ليس لأي طلب إجابتان للمقارنة."
"The candidates gave the same answer to every request.":
  "أعطى المرشحون الإجابة نفسها عن كل طلب."
"The candidates differ on {share} of the requests (95% interval {low} to {high}), and only those need reading.":
  "يختلف المرشحون في {share} من الطلبات (فترة الثقة 95٪: من {low} إلى {high})، ولا حاجة إلى قراءة غيرها."
"Nobody has read any yet.":
  "لم يقرأ أحد شيئًا منها بعد."
"People read the answers to {n}.":
  "قرأ البشر الإجابات عن {n}."
"People gave no grade to {answers}. Each counts against whichever candidate is chosen.":
  "امتنع البشر عن تصحيح {answers}، وكل منها يُحسب على المرشح الذي يقع عليه الاختيار."
"The reviewers often disagree (kappa {kappa:z.2f}), which makes a real gap look smaller. Agree on what is right, and give it to `ownbench review --rubric`.":
  "يكثر اختلاف المراجعين (كابا {kappa:z.2f})، وهذا يُظهر الفارق الحقيقي أصغر مما هو. اتفقوا على معيار للصواب، ومرّروه إلى `ownbench review --rubric`."
"Run the same candidates with `--limit {size}`, and then review again.":
  "شغّل المرشحين أنفسهم مع `--limit {size}`، ثم تابع المراجعة."
"the run cannot be repeated from what was stored.":
  "لا يمكن تكرار التشغيل مما حُفظ منه."
"the log has changed or moved since it was run.":
  "تغيّر السجل أو نُقل بعد التشغيل."
"a candidate has changed since it was run.":
  "تغيّر أحد المرشحين بعد التشغيل."
"Pass `--budget` to `ownbench review`, with what it may spend.":
  "مرّر `--budget` إلى `ownbench review`، بالمبلغ المسموح بإنفاقه."
"the review needs more items, and its budget is spent.":
  "تحتاج المراجعة إلى عناصر أخرى، وقد نفدت ميزانيتها."
"The terminal says why.":
  "السبب مذكور في الطرفية."
"the report would show who leads.":
  "التقرير يكشف المتقدم."
"Read on.":
  "تابع القراءة."
"`ownbench review {target}` has people read a few answers":
  "يعرض الأمر `ownbench review {target}` بضع إجابات على أشخاص ليقرؤوها"
"run {id} is for review, and has no score for each item.":
  "التشغيل {id} للمراجعة، وليس فيه درجة لكل عنصر."
"To compare two systems, run them together and review that.":
  "لمقارنة نظامين، شغّلهما معًا وراجع ذلك التشغيل."
"reviewed by people":
  "راجعها بشر"
"The review shows gaps. For each candidate's own score, people must also read a few of the items on which all agree: `ownbench review --scores`.":
  "تُظهر المراجعة الفوارق. ولمعرفة درجة كل مرشح تلزم أيضًا قراءة بضعة عناصر اتفق فيها الجميع: `ownbench review --scores`."
"Where the answers are the same, the gap is 0. People read the others, blind and in a random order. The tests and intervals are bets, which hold whenever people stop.":
  "حيث تتطابق الإجابات يكون الفارق صفرًا. أما البقية فقرأها بشر بترتيب عشوائي دون معرفة أصحابها. والاختبارات وفترات الثقة مبنية على الرهان، فتبقى صحيحة متى توقفت القراءة."
"graded by people, where they differ":
  "صحّحها بشر حيث اختلفت"
"Reviewers":
  "المراجعون"
"What they read":
  "ما قرؤوه"
"What counts as right":
  "معيار الصواب"
"{name} went first, to save reading. Only people's grades decide.":
  "سبقهم {name} لتقليل القراءة، والحسم لتصحيح البشر وحده."
"Judge":
  "الحَكَم"
