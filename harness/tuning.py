"""Chooses a method's parameters from one fold's training links alone.

A trial costs INNER_FOLDS fits, each on about two thirds of those links.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from mdabench.harness.arrays import Arrays, generator
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.evaluation import Scorer
from mdabench.harness.fitting import Tuning, checked_scores, prepared_arrays, seed_globals
from mdabench.harness.folds import Split
from mdabench.harness.method import Method, Range

INNER_FOLDS = 3
_RANDOM_TRIALS = 5


class Tuned(NamedTuple):
    method: Method
    prepared: Arrays
    """What `prepare` gives under the chosen parameters."""
    failed_trials: int


def tune(
    method: Method,
    split: Split,
    prepared: Arrays,
    tuning: Tuning,
    rng: np.random.Generator,
    preparation_seed: int = 0,
) -> Tuned:
    """The best of `tuning.trials` settings. The method's own is the first, and wins ties."""

    def prepare(candidate: Method, cut: Split) -> Arrays:
        if candidate is method and cut.dataset.shape == split.dataset.shape:
            return prepared
        return prepared_arrays(deepcopy(candidate), cut.dataset, preparation_seed)

    space = distributions(method)
    seed = int(rng.integers(2**32))
    judge = _Judge(inner_splits(split, tuning, rng), tuning, prepare, seed)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    scored: list[tuple[float, Method]] = []
    errors: list[Exception] = []
    for number in range(tuning.trials):
        trial = study.ask(space) if number else None
        try:
            candidate = method.replace(**_setting(method, trial.params)) if trial else method
            value = judge.value(candidate)
        except Exception as error:  # A corner of the space may be singular; that trial is spent.
            errors.append(error.with_traceback(None) if errors else error)
            if trial:
                study.tell(trial, state=optuna.trial.TrialState.FAIL)
            continue
        scored.append((value, candidate))
        if trial:
            study.tell(trial, value)
        elif own := _point(method):
            study.add_trial(optuna.create_trial(params=own, distributions=space, value=value))
    if not scored:
        raise errors[0]
    _, best = max(scored, key=lambda pair: pair[0])
    return Tuned(best, prepare(best, split), len(errors))


def inner_splits(outer: Split, tuning: Tuning, rng: np.random.Generator) -> list[Split]:
    """The outer protocol's cut of the training links.

    Entities held out of the outer fold stay unobserved, and out of every inner test region: their
    empty rows and columns are not negatives.
    """
    training = replace(outer.training, exposes_links=False)
    groups = training.mirnas.groups if tuning.copies == "together" else np.arange(training.shape[0])
    try:
        folds = list(tuning.protocol.split(training, INNER_FOLDS, groups, rng))
    except InputError as error:
        raise InputError(f"The training links cannot be cut again for tuning: {error}") from error
    splits = [Split(training, fold) for fold in folds[:INNER_FOLDS]]
    for inner in splits:
        rows, columns = (outer.observed[side][inner.present[side]] for side in (0, 1))
        inner.observed = inner.observed[0] & rows, inner.observed[1] & columns
        inner.region = inner.region[0] & rows, inner.region[1] & columns
    usable = [inner for inner in splits if len(inner.test.links) and len(inner.training.links)]
    if not usable:
        raise InputError("The training links are too few to cut again. Run without --tune.")
    return usable


class _Judge:
    """Scores settings on the same inner splits, negatives and seeds, so only they differ."""

    def __init__(
        self,
        splits: list[Split],
        tuning: Tuning,
        prepare: Callable[[Method, Split], Arrays],
        seed: int,
    ) -> None:
        self._splits, self._tuning, self._prepare, self._seed = splits, tuning, prepare, seed
        self._scorers = [
            Scorer(inner, generator("negatives", seed, number))
            for number, inner in enumerate(splits)
        ]
        self._tried: list[tuple[list[Any], float]] = []

    def value(self, method: Method) -> float:
        """The mean of the ranking metric over the inner splits that define it."""
        setting = [getattr(method, name) for name in method.search_space]
        for earlier, value in self._tried:
            if earlier == setting:
                return value
        values = []
        prepared: dict[bytes, Arrays] = {}
        for number, (inner, scorer) in enumerate(zip(self._splits, self._scorers, strict=True)):
            entities = np.concatenate(inner.present).tobytes()
            if entities not in prepared:
                prepared[entities] = self._prepare(method, inner)
            data = inner.training_data(generator("fit", self._seed, number), prepared[entities])
            seed_globals(generator("fit globals", self._seed, number))
            scores = checked_scores(deepcopy(method), data)[np.ix_(*inner.region)]
            metrics = scorer.evaluate(scores).metrics[self._tuning.negatives]
            values += [metrics[self._tuning.metric]] if self._tuning.metric in metrics else []
        if not values:
            raise InputError(
                f"{self._tuning.metric} on {self._tuning.negatives} negatives is undefined on "
                "the inner splits, so it cannot guide tuning. Choose another with --rank-by."
            )
        self._tried.append((setting, fmean(values)))
        return fmean(values)


def distributions(method: Method) -> dict[str, BaseDistribution]:
    """The search space in Optuna's terms. A choice goes by its place, so it may be any value."""
    space: dict[str, BaseDistribution] = {}
    for name, span in method.search_space.items():
        if name not in method.parameter_types:
            raise unknown(f"parameter in {method.name}'s search_space", name, method.parameters)
        if isinstance(span, Range):
            kind: Any = IntDistribution if _is_whole(span) else FloatDistribution
            space[name] = kind(span.low, span.high, log=span.log)
        elif isinstance(span, list) and span:
            space[name] = CategoricalDistribution(range(len(span)))
        else:
            raise InputError(
                f"search_space['{name}'] must be a Range(low, high) or a list of choices, "
                f"not {span!r}."
            )
    return space


def _is_whole(span: Range) -> bool:
    return isinstance(span.low, int) and isinstance(span.high, int)


def _setting(method: Method, point: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: point[name] if isinstance(span, Range) else span[point[name]]
        for name, span in method.search_space.items()
    }


def _point(method: Method) -> dict[str, Any] | None:
    """The method's own setting in Optuna's terms, unless it lies outside the search space."""
    point: dict[str, Any] = {}
    for name, span in method.search_space.items():
        value = getattr(method, name)
        if not isinstance(span, Range):
            if value not in span:
                return None
            point[name] = span.index(value)
        elif isinstance(value, int | float) and span.low <= value <= span.high:
            point[name] = round(value) if _is_whole(span) else value
        else:
            return None
    return point
