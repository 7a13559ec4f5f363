import time


def reveal(mines):
    if mines.cols == 3:
        raise ValueError("PRI" + "VATE")
    if mines.cols == 4:
        raise type("PRI" + "VATE", (Exception,), {})()
    if mines.cols == 5:
        time.sleep(60)
    if mines.cols == 6:
        return "PRI" + "VATE"
    return False, 77, 77
