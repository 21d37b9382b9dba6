set(CMAKE_AUTOMOC ON)

graphwright_library(ui
  SOURCES
    common/banner.cpp common/desktop_color_scheme.cpp common/icons.cpp common/job.cpp common/plot.cpp
    common/text.cpp common/theme.cpp common/widgets.cpp common/workspace.h
    graph/comparison_view.cpp graph/find_bar.cpp graph/graph_canvas.cpp graph/graph_document.cpp
    graph/graph_painter.cpp graph/graph_pane.cpp graph/graph_workspace.cpp graph/inspector_pages.cpp
    graph/page_writer.cpp graph/rewrite_list_model.cpp graph/rewrite_text.cpp graph/rewrites_panel.cpp
    graph/rules_panel.cpp graph/cost_panel.cpp graph/cost_table_model.cpp graph/model_analysis.cpp
    graph/verification_panel.cpp
    schedule/point_table_model.cpp schedule/schedule_document.cpp schedule/schedule_plot.cpp
    schedule/schedule_workspace.cpp
    shell/job_indicator.cpp shell/main_window.cpp shell/menus.cpp shell/preferences.cpp shell/welcome_page.cpp
  USES gw_layout gw_project gw_schedule Qt6::Widgets Qt6::DBus
  HIDES Qt6::Charts Qt6::Svg)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(gw_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${icons})
