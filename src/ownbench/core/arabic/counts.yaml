# Counted nouns, in the forms that follow a preposition. The Arabic is model-written.
"{n:,} items":
  one: "عنصر واحد"
  two: "عنصرين"
  few: "{n:,} عناصر"
  many: "{n:,} عنصرًا"
  other: "{n:,} عنصر"
"{n:,} clusters":
  one: "مجموعة واحدة"
  two: "مجموعتين"
  few: "{n:,} مجموعات"
  many: "{n:,} مجموعة"
  other: "{n:,} مجموعة"
"{n:,} seconds":
  one: "ثانية واحدة"
  two: "ثانيتين"
  few: "{n:,} ثوانٍ"
  many: "{n:,} ثانية"
  other: "{n:,} ثانية"
"{n:,} points":
  one: "نقطة واحدة"
  two: "نقطتين"
  few: "{n:,} نقاط"
  many: "{n:,} نقطة"
  other: "{n:,} نقطة"
