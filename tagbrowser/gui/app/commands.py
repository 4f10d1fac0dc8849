"""Menu commands, as Qt actions with keys that the user can change."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from tagbrowser.gui.app.window_settings import WindowSettings


@dataclass(frozen=True)
class Command:
    id: str  # changed keys are stored under this
    text: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    when: Callable[[], object] = lambda: True  # whether the command applies now
    checked: Callable[[], bool] | None = None
    only_in: QWidget | None = None  # the keys work only while this widget has the focus
    repeats: bool = False  # while its key is held


def name_of(action: QAction) -> str:
    return action.text().replace("&", "").removesuffix("…")


def key_text(keys: QKeySequence) -> str:
    return keys.toString(QKeySequence.SequenceFormat.NativeText)


class Commands(QObject):
    def __init__(self, settings: WindowSettings, window: QWidget) -> None:
        super().__init__(window)
        self._settings, self._window = settings, window
        self._commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}

    def fill(self, menu: QMenu, *groups: Iterable[Command]) -> QMenu:
        """Add groups of commands to a menu, with separators between them."""
        for group in groups:
            menu.addSeparator()
            menu.addActions([self._action(command) for command in group])
        menu.aboutToShow.connect(self._show_states)
        menu.aboutToHide.connect(self._enable_all)
        return menu

    def context_menu(self, widget: QWidget, *ids: str) -> None:
        menu = self.fill(QMenu(widget))
        menu.addActions([self.actions[id_] for id_ in ids])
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
            action.setShortcuts([QKeySequence(keys) for keys in self._commands[id_].keys])

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.checked is not None)
        action.setObjectName(command.id)
        action.setAutoRepeat(command.repeats)
        action.setShortcuts(list(map(QKeySequence, self._settings.get("keys", {}).get(command.id, command.keys))))
        action.triggered.connect(lambda: command.when() and command.run())
        if command.only_in:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        (command.only_in or self._window).addAction(action)  # a menu's keys stop working while its bar is hidden
        self._commands[command.id], self.actions[command.id] = command, action
        return action

    # Whether a command applies is asked when a menu opens or a key is pressed, so it can never be out of date.

    def _show_states(self) -> None:
        for id_, command in self._commands.items():
            self.actions[id_].setEnabled(bool(command.when()))
            if command.checked:
                self.actions[id_].setChecked(command.checked())

    def _enable_all(self) -> None:
        for action in self.actions.values():
            action.setEnabled(True)
