import time


def reveal(mines):
    time.sleep(0.3)
    return False, 0, 0
