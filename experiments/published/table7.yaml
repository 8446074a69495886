# As published by Cui et al., COLING 2022, Table 7. Nothing here was measured by this project.
split: test
rows:
  dualcor: {eae: {f1: 52.36}, cet: {f1: 59.96}, ece: {f1: 46.67}}
  dualcor-no-intra: {eae: {f1: 19.11}, cet: {f1: 12.51}, ece: {f1: 9.32}}
  dualcor-no-inter: {eae: {f1: 49.29}, cet: {f1: 55.04}, ece: {f1: 42.88}}
  dualcor-no-type-aware: {eae: {f1: 47.21}, cet: {f1: 54.72}, ece: {f1: 41.79}}
  dualcor-concatenation: {eae: {f1: 50.91}, cet: {f1: 57.99}, ece: {f1: 44.04}}
  dualcor-addition: {eae: {f1: 51.52}, cet: {f1: 58.90}, ece: {f1: 45.05}}
