description: The nine neural models on the English Causal News Corpus.
dataset: causal-news
profile: compact
seeds: 2
models:
  - bert-softmax
  - bert-crf
  - dmbert
  - plmee
  - novel-tagging
  - casece
  - pair-linking
  - dualcor
  - pair-first
