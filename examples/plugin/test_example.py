from mdabench.harness import verify


def test_the_method_keeps_the_rules():
    verify("neighbour-vote")
