set(CMAKE_AUTOMOC ON)

graphwright_library(ui
  SOURCES
    common/banner.cpp common/desktop_color_scheme.cpp common/icons.cpp common/image_decoder.cpp
    common/job.cpp common/painting.cpp
    common/picture_file.cpp common/plot.cpp common/scale.cpp common/text.cpp common/text_table_model.cpp
    common/theme.cpp common/typed_numbers.cpp common/widgets.cpp common/workspace.h
    graph/coloring.cpp graph/comparison_view.cpp graph/cost_panel.cpp graph/cost_table_model.cpp graph/find_bar.cpp
    graph/graph_document.cpp graph/graph_document_files.cpp graph/graph_document_selection.cpp
    graph/graph_pane.cpp graph/graph_workspace.cpp graph/legend.cpp
    graph/model_analysis.cpp graph/rewrite_choices.cpp graph/rewrite_list_model.cpp graph/rewrite_text.cpp
    graph/rewrites_panel.cpp graph/rules_panel.cpp graph/sizes_table.cpp graph/timeline_bar.cpp
    graph/verification_panel.cpp graph/view_actions.cpp graph/view_bar.cpp graph/view_moves.cpp
    graph/canvas/box_painter.cpp graph/canvas/graph_canvas.cpp graph/canvas/graph_canvas_input.cpp
    graph/canvas/graph_painter.cpp graph/canvas/minimap.cpp graph/canvas/scene.cpp graph/canvas/scene_export.cpp
    graph/canvas/section_gutter.cpp
    graph/inspector/inspector.cpp graph/inspector/inspector_page.cpp graph/inspector/model_page.cpp
    graph/inspector/node_page.cpp graph/inspector/page_writer.cpp graph/inspector/rewrite_page.cpp
    graph/inspector/weight_panel.cpp graph/inspector/weight_table_model.cpp
    memory/alternatives_table.cpp memory/figures_panel.cpp memory/map_canvas.cpp memory/map_export.cpp
    memory/map_painter.cpp memory/map_scene.cpp
    memory/maps_view.cpp memory/memory_document.cpp memory/memory_text.cpp memory/memory_workspace.cpp
    memory/planner_panel.cpp memory/size_plot.cpp memory/tensor_lists.cpp
    schedule/point_table_model.cpp schedule/points_panel.cpp schedule/run_form.cpp schedule/schedule_document.cpp
    schedule/schedule_files.cpp schedule/schedule_form.cpp schedule/schedule_list.cpp schedule/schedule_plot.cpp
    schedule/schedule_plot_input.cpp schedule/schedule_plot_overlay.cpp schedule/schedule_workspace.cpp
    shell/job_indicator.cpp shell/main_window.cpp shell/menus.cpp shell/model_watch.cpp shell/preferences.cpp
    shell/project_session.cpp shell/recovery.cpp shell/welcome_page.cpp
    train/charts_view.cpp train/choice_form.cpp train/confusion_view.cpp train/data_preview.cpp train/layer_list.cpp
    train/result_tables.cpp train/run_control.cpp train/run_list.cpp train/run_plots.cpp train/run_record.cpp
    train/run_text.cpp train/settings_forms.cpp train/setup_panel.cpp train/train_commands.cpp train/train_files.cpp
    train/train_schedule.cpp train/train_setup.cpp train/train_workspace.cpp
  USES gw_layout gw_project gw_schedule gw_train Qt6::Widgets Qt6::DBus
  HIDES Qt6::Charts Qt6::Svg)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(gw_ui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${icons})
