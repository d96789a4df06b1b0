like: swe-bench
card: {about: 300 of its smaller issues., released: 2024}
data: {hub: princeton-nlp/SWE-bench_Lite, files: {test: swe-bench-lite-test.json}, items: 300}
