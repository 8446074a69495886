# As published by Cui et al., COLING 2022, Table 6. Nothing here was measured by this project.
# ECE scores. DualCor's overall F1 is 46.67 here and in Table 7, but 46.63 in Tables 1 and 5.
split: test
rows:
  plmee:
    overall: {precision: 29.98, recall: 41.14, f1: 34.69}
    single: {precision: 29.89, recall: 46.42, f1: 36.37}
    multi: {precision: 30.58, recall: 23.76, f1: 26.74}
  pair-linking:
    overall: {precision: 39.24, recall: 47.69, f1: 43.05}
    single: {precision: 40.31, recall: 54.32, f1: 46.28}
    multi: {precision: 32.15, recall: 24.82, f1: 28.03}
  dualcor:
    overall: {precision: 48.64, recall: 44.85, f1: 46.67}
    single: {precision: 49.39, recall: 51.56, f1: 50.46}
    multi: {precision: 43.65, recall: 22.72, f1: 29.89}
