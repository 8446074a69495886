# Test F1 that others have published, by corpus, for the leaderboard. Nothing here was measured by
# this project. We know these figures only from a third party's notes, and not from the papers.
ece-ccks:
  - {label: ICE, source: "Liu et al., 2023", metric: ece, f1: 55.02}
scite:
  - {label: SCITE, source: "Li et al., 2021", metric: pair, f1: 84.55}
  - {label: BERT-BiLSTM-CRF, source: "Li et al., 2021", metric: pair, f1: 82.43}
