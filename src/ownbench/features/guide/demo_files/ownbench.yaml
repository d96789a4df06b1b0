# The ownbench demo: a shop tags its customers' feedback with a list of words. Should it use a model,
# and which? The feedback and its labels are model-written, and the prices are made up.

benchmarks:
  feedback:  # with right answers
    data: feedback.csv
    prompt: &prompt "Review: {{ input }}\nIs this review positive or negative?"
  traffic:   # the same requests as a raw log, with the replies of keywords.py
    data: traffic.jsonl
    prompt: *prompt

candidates:
  small:
    model: hf:google/flan-t5-small
    params: {max_tokens: 8}
    price: {input: 0.10, output: 0.40}  # dollars for a million tokens
  large:
    model: hf:google/flan-t5-base
    params: {max_tokens: 8}
    price: {input: 0.30, output: 1.20}
  keywords:
    model: python:keywords.py:tag
    prompt: "{{ input }}"
    price: 0

decision:
  prefer: [cost, latency]  # what settles a close call
  margin: 0.05             # a loss of up to 5 points is worth the saving
