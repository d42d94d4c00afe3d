"""The paper's figures, as PDF, SVG and PNG."""

from pathlib import Path

from mdabench.harness import Report, Results
from mdabench.reports.naming import by_stem, stems
from mdabench.reports.palette import looks
from mdabench.reports.ranks import boards_by_protocol, mean_ranks


class PaperFigures(Report):
    """Curves, rankings and critical-difference diagrams, under figures/."""

    every_run = False

    def write(self, results: Results, folder: Path) -> None:
        from mdabench.reports.paper import plots  # Every run loads this module, to ask `every_run`.

        figures = folder / "figures"
        for stem, board in by_stem(results.boards).items():
            if board.reference and board.areas[0] in board.recorded:
                plots.draw_ranking(board, figures / f"{stem}_ranking")
                plots.draw_mean_curves(board, looks(results), figures / f"{stem}_curves")
                plots.draw_fold_curves(board, board.reference, figures / f"{stem}_folds")
        protocols = boards_by_protocol(results)
        for stem, (protocol, boards) in zip(stems(protocols), protocols.items(), strict=True):
            if ranks := mean_ranks(boards, boards[0].ranked_by):
                plots.draw_ranks(protocol, ranks, figures / f"{stem}_critical-difference")
