# As published by Cui et al., COLING 2022, Table 1. Nothing here was measured by this project.
# That table calls Pair-linking "Pair-tagging".
split: test
rows:
  bert-softmax:
    eae: {precision: 32.55, recall: 35.11, f1: 33.78}
    cet: {precision: 49.61, recall: 64.20, f1: 55.97}
    ece: {precision: 30.47, recall: 31.52, f1: 30.99}
  bert-crf:
    eae: {precision: 35.52, recall: 34.10, f1: 34.79}
    cet: {precision: 53.22, recall: 60.95, f1: 56.82}
    ece: {precision: 31.02, recall: 31.28, f1: 31.15}
  dmbert:
    eae: {precision: 34.27, recall: 38.18, f1: 36.12}
    cet: {precision: 52.87, recall: 63.20, f1: 57.58}
    ece: {precision: 30.08, recall: 34.93, f1: 32.33}
  plmee:
    eae: {precision: 34.22, recall: 40.70, f1: 37.18}
    cet: {precision: 58.11, recall: 60.20, f1: 59.13}
    ece: {precision: 29.98, recall: 41.14, f1: 34.69}
  novel-tagging:
    eae: {precision: 59.40, recall: 28.47, f1: 38.49}
    cet: {precision: 49.79, recall: 61.70, f1: 55.11}
    ece: {precision: 51.52, recall: 26.75, f1: 35.22}
  casece:
    eae: {precision: 36.88, recall: 36.72, f1: 36.80}
    cet: {precision: 58.26, recall: 59.70, f1: 58.97}
    ece: {precision: 31.30, recall: 41.81, f1: 35.80}
  pair-linking:
    eae: {precision: 47.08, recall: 46.49, f1: 46.79}
    cet: {precision: 55.78, recall: 62.95, f1: 59.14}
    ece: {precision: 39.24, recall: 47.69, f1: 43.05}
  dualcor:
    eae: {precision: 58.05, recall: 47.60, f1: 52.31}
    cet: {precision: 61.75, recall: 58.19, f1: 59.92}
    ece: {precision: 48.56, recall: 44.85, f1: 46.63}
