KeepLearner = None
