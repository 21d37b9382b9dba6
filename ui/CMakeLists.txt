add_library(gw_ui STATIC)
graphwright_sources(gw_ui .)
set_target_properties(gw_ui PROPERTIES AUTOMOC ON)
target_compile_options(gw_ui PRIVATE ${GRAPHWRIGHT_LIGHT_OPTIMIZATION})
target_link_libraries(gw_ui PUBLIC gw_core Qt6::Widgets Qt6::DBus PRIVATE Qt6::Charts Qt6::Svg)

graphwright_precompile(gw_ui window <QAbstractItemView> <QAction> <QApplication> <QBoxLayout> <QComboBox> <QFileInfo> <QLabel>
                       <QLineEdit> <QMouseEvent> <QPainter> <QPushButton> <QTimer> <QToolButton> <QUndoStack>
                       <ui/graph/document/graph_document.h> <ui/common/text.h> <ui/common/widgets.h>)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(gw_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${icons})
