"""`--steps` holds for every picture of an HMM."""

from click.testing import CliRunner

import exactfg as fg
from exactfg.cli.main import main


def test_steps_unroll_an_hmm_for_its_marginals(tmp_path):
    path = tmp_path / "bars.svg"
    result = CliRunner().invoke(main, ["draw", "umbrella", "--steps", "2", "--kind", "bars", "-o", str(path)])
    assert result.exit_code == 0
    assert path.read_text(encoding="utf-8") == fg.draw(fg.marginals(fg.example("umbrella").unroll(2))).svg()
