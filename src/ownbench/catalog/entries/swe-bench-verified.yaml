like: swe-bench
card: {about: 500 of its issues that people found solvable., released: 2024, real_rows: false}
data: {hub: princeton-nlp/SWE-bench_Verified, items: 500}
