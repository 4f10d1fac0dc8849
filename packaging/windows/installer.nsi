; The per-user installer. installers/windows.py defines the names in capitals.
; The catalogue and the model are in $LOCALAPPDATA\tagbrowser, which nothing here touches.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

Name "tagbrowser"
OutFile "${INSTALLER}"
BrandingText "tagbrowser ${VERSION}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\tagbrowser"
!define FOLDER_MENU_KEY "Software\Classes\Directory\shell\tagbrowser"
!define WINDOW "$INSTDIR\tagbrowser-window.exe"

InstallDir "$LOCALAPPDATA\Programs\tagbrowser"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${NUMBERS}"
VIAddVersionKey "ProductName" "tagbrowser"
VIAddVersionKey "FileDescription" "tagbrowser installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "${PUBLISHER}"

!include "FileFunc.nsh"
!include "LogicLib.nsh"
!include "MUI2.nsh"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your photos, keywords and catalogue stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A running program cannot be opened for writing. Replacing its files would leave half of each version.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "Close tagbrowser, then choose Retry." /SD IDCANCEL IDRETRY`
      Abort "tagbrowser is still running. Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

; By name, never the whole of $INSTDIR: the user may keep other files there.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\tagbrowser.exe"
  RMDir /r "$INSTDIR\${RUNTIME}"
  Delete "${WINDOW}"
  Delete "$INSTDIR\tagbrowser.exe"
  Delete "$INSTDIR\tagbrowser-licences.txt"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  File "/oname=tagbrowser-licences.txt" "${NOTICE}"
  WriteUninstaller "$INSTDIR\uninstall-tagbrowser.exe"
  CreateShortcut "$SMPROGRAMS\tagbrowser.lnk" "${WINDOW}"

  WriteRegStr HKCU "${FOLDER_MENU_KEY}" "" "Open with tagbrowser"
  WriteRegStr HKCU "${FOLDER_MENU_KEY}" "Icon" "${WINDOW}"
  WriteRegStr HKCU "${FOLDER_MENU_KEY}\command" "" '"${WINDOW}" window "%1"'

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "tagbrowser"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "${PUBLISHER}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall-tagbrowser.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall-tagbrowser.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  ${GetSize} "$INSTDIR\${RUNTIME}" "/S=0K" $0 $1 $2
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

Section "Uninstall"
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall-tagbrowser.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\tagbrowser.lnk"
  DeleteRegKey HKCU "${FOLDER_MENU_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
