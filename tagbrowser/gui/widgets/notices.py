"""The bar of notices. It is under the photos, so that showing or hiding it moves none of them."""

from PySide6.QtCore import Qt

from tagbrowser.gui.app.session import Notice, Session
from tagbrowser.gui.widgets import kit


class Notices(kit.Bar):
    """Shows the newest notice. Dismissing it uncovers the one before."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._waiting: dict[str, Notice] = {}
        self.text = kit.label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMinimumWidth(100)
        self.button = kit.button("", self._act, "primary")
        self.setLayout(kit.row((self.text, 1), self.button, kit.button("Dismiss", self.dismiss), margin=8))
        session.notice_posted.connect(self._add)

    def dismiss(self) -> None:
        if self._waiting:
            self._waiting.popitem()
        self._show()

    def _add(self, notice: Notice) -> None:
        self._waiting.pop(notice.topic, None)
        if notice.text:
            self._waiting[notice.topic] = notice
        self._show()

    def _act(self) -> None:
        action = next(reversed(self._waiting.values())).action
        self.dismiss()
        if action:
            action()

    def _show(self) -> None:
        notice = next(reversed(self._waiting.values()), Notice(""))
        self.text.setText(notice.text)
        self.setAccessibleName(notice.text)
        self.button.setText(notice.button)
        self.button.setVisible(bool(notice.button))
        self.setVisible(bool(notice.text))
