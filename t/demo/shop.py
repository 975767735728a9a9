TAX_RATE = 0.2


def subtotal(prices):
    return sum(prices)


def tax(total, rate=TAX_RATE):
    return round(total * rate, 2)


def label(name):
    return name.strip().title()
