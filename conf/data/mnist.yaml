# Handwritten digits, pixels divided by 255. With no classes chosen, 0 is -1 and the other digits are +1.
name: mnist
positive: null  # a digit or a list of digits; null: the rest
negative: null
limit: null     # keep the first N training images of the chosen digits
