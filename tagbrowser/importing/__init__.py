"""Taking over the work in a catalogue of Lightroom, digiKam or tagbrowser."""
