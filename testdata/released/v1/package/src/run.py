def step(n):
    return n + 2


def test_step():
    assert step(0) == 2
