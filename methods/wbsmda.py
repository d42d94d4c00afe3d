"""WBSMDA: Chen, Yan, Zhang, You, Deng, Liu, Zhang and Dai, Sci. Rep. 6:21106, 2016."""

import numpy as np

from mdabench.harness import TrainingData
from mdabench.harness.arrays import Bools, Floats
from mdabench.methods.integration import IntegratingMethod


class Wbsmda(IntegratingMethod):
    """WBSMDA: the best similarity to a linked entity over the best to an unlinked one, on each
    side, multiplied.

    Whether the authors counted the entity itself is not known; include_self=false leaves it out.
    """

    citation = "Chen, Yan, Zhang, You, Deng, Liu, Zhang and Dai. Sci. Rep. 6:21106, 2016."
    fidelity = "Built from a description; matches a third party's implementation."
    search_space = {"include_self": [True, False]}

    include_self: bool = True

    def predict(self, data: TrainingData) -> Floats:
        linked = data.associations > 0
        mirnas, diseases = self.similarities(data)
        if not self.include_self:
            np.fill_diagonal(mirnas, -np.inf)
            np.fill_diagonal(diseases, -np.inf)
        return within_over_between(linked.T, mirnas).T * within_over_between(linked, diseases)


def within_over_between(groups: Bools, similarity: Floats) -> Floats:
    """For each group (a row) and entity, its best similarity inside the group over that outside.

    The ratio is 1 where nothing is inside, and a denominator that is absent or 0 counts as 1.
    """
    nearest, best = similarity.argmax(axis=1), similarity.max(axis=1)
    ratios = np.ones(groups.shape)
    for ratio, members in zip(ratios, groups, strict=True):
        within = similarity[members].max(axis=0, initial=-np.inf)
        # Only an entity whose nearest neighbour is inside has to look further.
        between, looking = best.copy(), members[nearest]
        between[looking] = similarity[looking][:, ~members].max(axis=1, initial=0)
        np.divide(within, np.where(between > 0, between, 1), out=ratio, where=within > -np.inf)
    return ratios
