like: aime-2024
aliases: aime25
card: {about: The two exams of 2025., released: 2025, real_rows: false}
data: {hub: math-ai/aime25, split: test, files: {}}
