<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <icon name="graphwright"/>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TensorFlow Lite model</comment>
    <icon name="graphwright"/>
    <glob pattern="*.tflite"/>
  </mime-type>
  <mime-type type="application/x-graphwright-project">
    <comment>Graphwright project</comment>
    <sub-class-of type="application/json"/>
    <icon name="graphwright"/>
    <glob pattern="*.gwproject"/>
  </mime-type>
  <mime-type type="application/x-graphwright-checkpoint">
    <comment>Graphwright checkpoint</comment>
    <sub-class-of type="application/zip"/>
    <icon name="graphwright"/>
    <glob pattern="*.gwcheckpoint"/>
  </mime-type>
</mime-info>
