"""The File menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from tagbrowser.gui.app.commands import Command, Commands
from tagbrowser.gui.app.location import PEOPLE
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.deliver import Deliver
from tagbrowser.gui.dialogs.missing import MissingPhotos
from tagbrowser.gui.dialogs.preferences import Preferences, Switch
from tagbrowser.gui.jobs import exchange


def fill(commands: Commands, menu: QMenu, window: WindowParts) -> None:
    session, folders, banner = window.session, window.folders, window.workspace.banner
    chosen, grid = window.sidebar.folders.current_key, window.workspace.grid
    saver, has_selection = window.saver, window.has_selection

    def refresh() -> None:
        window.workspace.browser.allow_rearranging()
        folders.refresh(chosen() or None)

    def preferences() -> None:
        model = Switch(banner.install, partial(window.indexer.run, lambda job: session.library.model.uninstall()))
        people = Switch(find_people, partial(window.indexer.run, lambda job: session.library.uninstall_faces()))
        Preferences(session, window, model, people).open()

    def find_people(from_folder: bool = False) -> None:
        window.workspace.show_view(PEOPLE)
        offer = window.workspace.people.banner
        (offer.install_from_folder if from_folder else offer.install)()

    def deliver() -> None:
        if window.deliverer.isVisible():
            session.show_status("A delivery is under way. Wait for it, or cancel it.")
        else:
            Deliver(session, window.workspace, window.deliverer.start).open()

    def can_deliver() -> bool:
        return session.location.shows_results and len(window.workspace.grid.results.ids) > 0

    def lacks_faces() -> bool:
        return not session.library.indexing.finds_faces

    def lacks_model() -> bool:
        return not session.library.model.is_installed

    commands.fill(menu, [Command("open", "&Open folder…", folders.choose, ["Ctrl+O"])])
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(folders.fill_recent, recent))
    commands.fill(
        menu,
        [
            Command("refresh", "Re&fresh folder", refresh, ["F5"]),
            Command("pause", "Pause or resume indexing", window.indexer.toggle_pause, when=window.indexer.isVisible),
            Command("relocate", "Relocate folder…", lambda: folders.relocate(chosen() or ""), when=chosen),
            Command("missing", "Missing photos…", lambda: MissingPhotos(session, window).open()),
            Command("forget", "Remove folder from the catalogue…", lambda: folders.remove(chosen() or ""), when=chosen),
        ],
        [
            Command("save", "&Save keywords to files", saver.save, ["Ctrl+S"]),
            Command("save-selected", "Save se&lected photos", saver.save_selected, ["Ctrl+Shift+S"], has_selection),
            Command("save-again", "Save all photos again…", saver.save_again),
            Command("revert", "Restore original files…", saver.revert, when=has_selection),
        ],
        [
            Command("deliver", "&Deliver…", deliver, ["Ctrl+Shift+E"], can_deliver),
            Command("import", "&Import keyword list…", partial(exchange.import_list, session, window)),
            Command("export", "&Export keyword list…", partial(exchange.export_list, session, window)),
            Command("export-csv", "Export photos’ keywords as &CSV…", partial(exchange.export_csv, session, grid)),
            Command("open-run", "Open a run of an evaluation…", window.inspector.errors.choose),
            Command("export-features", "Export features…", partial(exchange.export_features, session, grid)),
        ],
        [
            Command("install", "Install the &model", banner.install, when=lacks_model),
            Command("install-from", "Install the model from a folder…", banner.install_from_folder, when=lacks_model),
            Command(
                "faces-from", "Install the face models from a folder…", partial(find_people, True), when=lacks_faces
            ),
            Command("preferences", "&Preferences…", preferences, ["Ctrl+,"]),
        ],
        [Command("quit", "&Quit", window.close, ["Ctrl+Q"])],
    )
