from playwright.sync_api import expect

from support.browser import Visitor
from support.editing import KIOSK
from support.programs import Program, do


def test_objects_come_and_go_without_the_town_being_fetched_again(browser, tmp_path):
    (file := tmp_path / "kiosk.wrl").write_text(KIOSK)
    visitor, requested = Visitor(browser, reduced_motion="reduce"), []

    def triangles():
        visitor.wait_for_rest()
        return int(visitor.page.locator("#stage").get_attribute("data-triangles"))

    with Program("run", "--port", 0, "--no-browser") as town:
        visitor.page.goto(address := town.address())
        visitor.label("James").click()
        bare = triangles()
        visitor.page.on("request", lambda request: requested.append(request.url))
        [james] = do("--server", address, "where is James")
        beside = f"{james['lat']},{james['lon'] + 0.00005}"
        [added] = do("--server", address, f"add object News at {beside} as {file}")
        assert added["ok"], added
        expect(visitor.label("News")).to_be_visible()
        assert triangles() > bare
        assert visitor.outcome("remove object News")[0] == "done"
        expect(visitor.label("News")).to_have_count(0)
        assert triangles() == bare
        assert [url.split("/")[4] for url in requested] == ["kept"]
        assert visitor.errors == []
        visitor.page.close()
