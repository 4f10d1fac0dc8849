"""The File menu."""

from functools import partial

from tagbrowser.gui.app.commands import Menu
from tagbrowser.gui.app.location import PEOPLE
from tagbrowser.gui.app.parts import WindowParts
from tagbrowser.gui.dialogs.deliver import Deliver
from tagbrowser.gui.dialogs.missing import MissingPhotos
from tagbrowser.gui.dialogs.preferences import Preferences, Switch
from tagbrowser.gui.jobs import exchange


def fill(menu: Menu, window: WindowParts) -> None:
    session, folders, banner = window.session, window.folders, window.workspace.banner
    chosen, grid = window.sidebar.folders.current_key, window.workspace.grid
    saver, has_selection, reading = window.saver, window.has_selection, window.workspace.text_banner

    organiser = window.organiser

    def selection() -> list[int]:
        return window.workspace.with_stacked(window.workspace.cull_targets())

    def refresh() -> None:
        window.workspace.browser.allow_rearranging()
        folders.refresh(chosen() or None)

    def preferences() -> None:
        model = Switch(banner.install, partial(window.indexer.run, lambda job: session.library.model.uninstall()))
        people = Switch(find_people, partial(window.indexer.run, lambda job: session.library.uninstall_faces()))
        text = Switch(reading.install, partial(window.indexer.run, lambda job: session.library.text.uninstall()))
        Preferences(session, window, model, people, text).open()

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

    def lacks_text() -> bool:
        return not session.library.text.is_on

    def lacks_model() -> bool:
        return not session.library.model.is_installed

    menu.add("open", "&Open folder…", folders.choose, ["Ctrl+O"])
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(folders.fill_recent, recent))
    menu.add("card", "Import a card…", window.cards.choose, ["Ctrl+Shift+I"])
    menu.addSeparator()
    menu.add("move", "Mo&ve photos…", lambda: organiser.move(selection()), ["Ctrl+Shift+M"], selection)
    menu.add("rename-files", "Re&name photos…", lambda: organiser.rename(selection()), ["Shift+F2"], selection)
    menu.add("move-folder", "Move or rename folder…", lambda: organiser.move_folder(chosen() or ""), when=chosen)
    menu.add("trash", "Move rejected photos to the &trash…", organiser.trash)
    menu.add("bring-back", "&Bring back from the trash…", organiser.bring_back)
    menu.addSeparator()
    menu.add("refresh", "Re&fresh folder", refresh, ["F5"])
    menu.add("pause", "Pause or resume indexing", window.indexer.toggle_pause, when=window.indexer.isVisible)
    menu.add("relocate", "Relocate folder…", lambda: folders.relocate(chosen() or ""), when=chosen)
    menu.add("missing", "Missing photos…", lambda: MissingPhotos(session, window).open())
    menu.add("forget", "Remove folder from the catalogue…", lambda: folders.remove(chosen() or ""), when=chosen)
    menu.addSeparator()
    menu.add("save", "&Save keywords to files", saver.save, ["Ctrl+S"])
    menu.add("save-selected", "Save se&lected photos", saver.save_selected, ["Ctrl+Shift+S"], has_selection)
    menu.add("save-again", "Save all photos again…", saver.save_again)
    menu.add("revert", "Restore original files…", saver.revert, when=has_selection)
    menu.addSeparator()
    menu.add("deliver", "&Deliver…", deliver, ["Ctrl+Shift+E"], can_deliver)
    menu.add("import-catalog", "Import a c&atalogue…", window.importer.choose)
    menu.add("add-track", "Add a GPS track…", window.workspace.map.choose_tracks)
    menu.add("import", "&Import keyword list…", partial(exchange.import_list, session, window))
    menu.add("export", "&Export keyword list…", partial(exchange.export_list, session, window))
    menu.add("export-csv", "Export photos’ keywords as &CSV…", partial(exchange.export_csv, session, grid))
    menu.addSeparator()
    menu.add("import-labels", "Import a dataset’s labels…", partial(exchange.import_labels, session, window))
    menu.add("export-labels", "Export a dataset’s labels…", partial(exchange.export_labels, session, window))
    menu.add("open-run", "Open a run of an evaluation…", window.inspector.errors.choose)
    menu.add("export-features", "Export features…", partial(exchange.export_features, session, grid))
    menu.addSeparator()
    menu.add("install", "Install the &model", banner.install, when=lacks_model)
    menu.add("install-from", "Install the model from a folder…", banner.install_from_folder, when=lacks_model)
    menu.add("faces-from", "Install the face models from a folder…", partial(find_people, True), when=lacks_faces)
    menu.add("text-on", "Read the text in photos…", reading.show, when=lacks_text)
    menu.add("text-from", "Install the text models from a folder…", reading.install_from_folder, when=lacks_text)
    menu.add("preferences", "&Preferences…", preferences, ["Ctrl+,"])
    menu.addSeparator()
    menu.add("quit", "&Quit", window.close, ["Ctrl+Q"])
