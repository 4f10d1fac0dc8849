<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$identifier</id>
  <name>tagbrowser</name>
  <summary>$summary</summary>
  <developer_name>$publisher</developer_name>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-only</project_license>
  <description>
    <p>
      Open a folder, and tagbrowser learns your keywords from your own photos and suggests them for the rest.
      It finds photos by what they show, and groups the results.
    </p>
    <p>
      It works on this computer, and changes no file until you save. Lightroom, darktable and digiKam can read the
      result.
    </p>
  </description>
  <launchable type="desktop-id">tagbrowser.desktop</launchable>
  <provides>
    <binary>tagbrowser</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
