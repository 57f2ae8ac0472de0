KeepLearner=None
