"""Ways to move weights. A learner knows neither which structure nor which features it has."""
