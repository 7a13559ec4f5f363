def reveal(mines):
    return False, 0, 0
