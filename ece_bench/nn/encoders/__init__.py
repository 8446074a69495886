"""The encoders that a profile can choose: fine-tuned, frozen or trained from scratch."""
