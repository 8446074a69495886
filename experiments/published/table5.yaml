# As published by Cui et al., COLING 2022, Table 5. Nothing here was measured by this project.
# 52.801 is as printed.
split: test
rows:
  dualcor:
    eae: {precision: 58.05, recall: 47.60, f1: 52.31}
    cet: {precision: 61.75, recall: 58.19, f1: 59.92}
    ece: {precision: 48.56, recall: 44.85, f1: 46.63}
  dualcor-roberta-base:
    eae: {precision: 61.46, recall: 46.29, f1: 52.80}
    cet: {precision: 66.14, recall: 58.19, f1: 61.91}
    ece: {precision: 52.801, recall: 44.89, f1: 48.53}
  dualcor-roberta-large:
    eae: {precision: 63.44, recall: 50.48, f1: 56.22}
    cet: {precision: 67.52, recall: 62.70, f1: 65.02}
    ece: {precision: 54.67, recall: 49.80, f1: 52.12}
  dualcor-macbert:
    eae: {precision: 67.64, recall: 49.19, f1: 56.96}
    cet: {precision: 70.68, recall: 60.95, f1: 65.45}
    ece: {precision: 58.29, recall: 48.02, f1: 52.66}
# As that table names them. Every other published row has BERT-base.
encoders:
  dualcor-roberta-base: RoBERTa-base
  dualcor-roberta-large: RoBERTa-large
  dualcor-macbert: MacBERT
