from tagbrowser.library import Library
from tests import toys


def test_the_banner_offers_to_mend_the_model_and_photos_are_analysed_again(launch, folder, flawed_towers):
    with Library() as library:
        user = launch(library, toys.shoots(folder, each=1))
        banner, before = user.workspace.banner, library.catalog.revision()
        assert banner.isVisible() and "0.1.0" in banner.text.text()
        user.click_button("Mend")
        assert banner.isHidden() and not library.model.needs_repair
        assert library.catalog.revision() > before and not library.indexing.count_unanalysed()
        user.window.close()
