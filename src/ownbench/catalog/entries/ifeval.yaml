group: Instructions
card:
  about: Instructions that code can check, in 25 kinds.
  source: Zhou et al., Instruction-Following Evaluation for Large Language Models
  licence: Apache-2.0
  released: 2023
  standard: 0-shot; strict accuracy per prompt, with loose and per-instruction figures beside it
  flaws:
    - It checks form, and not whether the answer is any good.
    - Models are tuned on these very kinds of instruction.
    - The authors' detector, used here, takes some short English answers for another language.
  real_rows: true
data:
  hub: google/IFEval
  split: train
  files: {train: input_data.jsonl}
  folders: instruction_following_eval
  items: 541
adapter: instructions.ifeval
form: open
scorer: {name: ifeval, detector: langdetect}
