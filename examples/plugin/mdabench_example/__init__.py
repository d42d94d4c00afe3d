"""The entry point. Classes go by address, so each is imported only when it is used."""

from mdabench.harness import hookimpl


@hookimpl
def mdabench_methods():
    return {"neighbour-vote": "mdabench_example.parts:NeighbourVote"}


@hookimpl
def mdabench_datasets():
    return {"blocks": "mdabench_example.parts:Blocks"}


@hookimpl
def mdabench_protocols():
    return {"rare-diseases": "mdabench_example.parts:RareDiseases"}


@hookimpl
def mdabench_reports():
    return {"leaderboard-json": "mdabench_example.parts:LeaderboardJson"}
