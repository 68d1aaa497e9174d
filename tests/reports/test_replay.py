from teamform.core.model.construction import parse_schema
from teamform.reports.replay import write_animation
from teamform.simulation.controllers import scripted
from teamform.simulation.team import Team
from teamform.workflows.teams.evolve import replay_team


def test_the_page_plays_by_itself_and_its_slider_reaches_the_finished_structure(browser, tmp_path):
    replay = replay_team(Team((scripted(),) * 3, parse_schema("CBB")))
    write_animation(replay, path := tmp_path / "episode.html")
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", errors.append)
    page.goto(path.as_uri())
    page.wait_for_function("document.querySelector('input').valueAsNumber > 2")
    last = replay.steps[-1].step
    page.get_by_label("Step").fill(str(last))
    assert page.inner_text("#caption") == f"Step {last}: 3 of 3 joined"
    # The middle of the zone shows the structure's middle block, a blue B.
    assert page.evaluate("[...pen.getImageData(480, 480, 1, 1).data]") == [0, 0x72, 0xB2, 255]
    assert not errors
