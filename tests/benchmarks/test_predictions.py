import time

from support import cli, real_data


def test_the_next_disease(benchmark, report_ratio, empty_store):
    real_data("evidence")

    def predict(disease, method="stack"):
        evidence = "--evidence", "mir2disease", "--evidence", "dbdemc"
        cli("predict", "--method", method, "--disease", disease, *evidence, check=True)

    predict("Asthma", "degree")  # Builds the data set and its annotation.
    started = time.perf_counter()
    predict("Lupus Nephritis")
    first = time.perf_counter() - started
    benchmark.pedantic(predict, args=["Lymphoma"], rounds=3)
    report_ratio("predict with stack, fitting anew", first, benchmark.stats["min"])
