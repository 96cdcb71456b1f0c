from playwright.sync_api import expect

from support.browser import Visitor
from support.programs import Program
from support.switchboard import demo_city


def test_objects_come_and_go_without_the_town_being_fetched_again(browser):
    james = demo_city().centre()
    longitude, latitude = demo_city().model.origin.to_lon_lat((james.x + 2, james.y - 2))
    visitor, requested = Visitor(browser, reduced_motion="reduce"), []

    def triangles():
        visitor.wait_for_rest()
        return int(visitor.page.locator("#stage").get_attribute("data-triangles"))

    with Program("run", "--port", 0, "--no-browser") as town:
        visitor.page.goto(town.address())
        visitor.label("James").click()
        bare = triangles()
        visitor.page.on("request", lambda request: requested.append(request.url))
        added = visitor.outcome(f"add object News at {latitude},{longitude} as phone")
        assert added[0] == "done", added
        expect(visitor.page.locator("#stage")).not_to_have_attribute("data-triangles", str(bare))
        assert triangles() > bare
        assert visitor.outcome("remove object News")[0] == "done"
        expect(visitor.label("News")).to_have_count(0)
        assert [url.split("/")[4] for url in requested] == ["kept"]
        assert visitor.errors == []
        visitor.page.close()
