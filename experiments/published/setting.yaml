# The setting behind the published figures (Cui et al., COLING 2022, section 6.2), as profile keys.
# The paper says "BERT base"; the name is this project's reading of that.
encoder.kind: finetuned
encoder.name: google-bert/bert-base-chinese
first_segment: false
training.epochs: 10
training.batch_size: 8
training.learning_rate: 3.0e-5
training.thresholds: [0.5]
training.members: 1
