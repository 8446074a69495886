# As published by Cui et al., COLING 2022, Table 4. Nothing here was measured by this project.
# Sentences a second, on an unnamed GPU.
rows:
  dualcor: {million_parameters: 107.10, training: 18.6, inference: 38.9}
  pair-linking: {million_parameters: 107.63, training: 6.4, inference: 19.4}
