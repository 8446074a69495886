# As published by Cui et al., COLING 2022, Table 2. Nothing here was measured by this project.
split: dev
rows:
  dualcor: {eae: {f1: 52.50}, cet: {f1: 61.60}, ece: {f1: 47.58}}
  dualcor-no-intra: {eae: {f1: 20.47}, cet: {f1: 14.38}, ece: {f1: 10.37}}
  dualcor-no-inter: {eae: {f1: 48.57}, cet: {f1: 56.82}, ece: {f1: 43.36}}
  dualcor-no-type-aware: {eae: {f1: 47.69}, cet: {f1: 56.00}, ece: {f1: 43.16}}
  dualcor-concatenation: {eae: {f1: 51.39}, cet: {f1: 59.56}, ece: {f1: 45.88}}
  dualcor-addition: {eae: {f1: 51.96}, cet: {f1: 61.08}, ece: {f1: 46.83}}
