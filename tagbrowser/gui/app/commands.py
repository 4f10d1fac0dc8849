"""Menu commands, as Qt actions with keys that the user can change."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from tagbrowser.gui.app.window_settings import WindowSettings


def name_of(action: QAction) -> str:
    return action.text().replace("&", "").removesuffix("…")


def key_text(keys: QKeySequence) -> str:
    return keys.toString(QKeySequence.SequenceFormat.NativeText)


class Commands(QObject):
    """Every command of the window, by the id under which its changed keys are stored."""

    about_to_run = Signal()

    def __init__(self, settings: WindowSettings, window: QWidget) -> None:
        super().__init__(window)
        self._settings, self.window = settings, window
        self.actions: dict[str, QAction] = {}
        self.conditions: dict[QAction, tuple[Callable[[], object], Callable[[], bool] | None]] = {}  # enabled, checked
        self._default_keys: dict[str, Sequence[str]] = {}

    def register(self, id_: str, action: QAction, keys: Sequence[str]) -> None:
        assert id_ not in self.actions, f"Two commands are called {id_}."
        self.actions[id_], self._default_keys[id_] = action, keys
        action.setObjectName(id_)
        action.setShortcuts(list(map(QKeySequence, self._settings.get("keys", {}).get(id_, keys))))

    def context_menu(self, widget: QWidget, ids: str) -> None:
        menu = Menu(self, "", widget)
        menu.addActions([self.actions[id_] for id_ in ids.split()])
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        widget.customContextMenuRequested.connect(lambda point: menu.popup(widget.mapToGlobal(point)))

    def keys(self, id_: str) -> str:
        return key_text(self.actions[id_].shortcut())

    def bind(self, action: QAction, keys: QKeySequence) -> QAction | None:
        """Give an action new keys. Return the action that they were taken from, if any."""
        others = (other for other in self.actions.values() if other is not action)
        loser = next((other for other in others if keys in other.shortcuts()), None)
        if loser:
            loser.setShortcuts([other for other in loser.shortcuts() if other != keys])
        action.setShortcuts([] if keys.isEmpty() else [keys])
        changed = {each.objectName(): [k.toString() for k in each.shortcuts()] for each in (action, loser) if each}
        self._settings.put("keys", self._settings.get("keys", {}) | changed)
        return loser

    def reset(self) -> None:
        self._settings.put("keys", {})
        for id_, action in self.actions.items():
            action.setShortcuts(list(map(QKeySequence, self._default_keys[id_])))


class Menu(QMenu):
    """A menu of commands. Whether one applies is asked when the menu opens or its key is pressed."""

    def __init__(self, commands: Commands, title: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self._commands = commands
        self.aboutToShow.connect(self._show_states)
        self.aboutToHide.connect(self._enable_all)

    def submenu(self, title: str) -> "Menu":
        self.addMenu(menu := Menu(self._commands, title, self))
        return menu

    def add(
        self,
        id_: str,
        text: str,
        run: Callable[[], object],
        keys: Sequence[str] = (),
        when: Callable[[], object] = lambda: True,
        checked: Callable[[], bool] | None = None,
        only_in: QWidget | None = None,
        repeats: bool = False,
    ) -> None:
        """Add a command. Its keys work only while `only_in` has the focus, and if it `repeats`, while they are held."""
        action = QAction(text, self._commands, checkable=checked is not None, autoRepeat=repeats)
        action.triggered.connect(self._commands.about_to_run)
        action.triggered.connect(lambda: when() and run())
        if only_in:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        (only_in or self._commands.window).addAction(action)  # a menu's keys stop working while its bar is hidden
        self._commands.register(id_, action, keys)
        self._commands.conditions[action] = when, checked
        self.addAction(action)

    def _show_states(self) -> None:
        for action, (when, checked) in self._commands.conditions.items():
            action.setEnabled(bool(when()))
            action.setChecked(bool(checked and checked()))

    def _enable_all(self) -> None:
        for action in self._commands.conditions:
            action.setEnabled(True)
