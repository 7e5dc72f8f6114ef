//! `digits_knn._core`: converts values, releases the GIL and maps errors. It holds no algorithms.

mod buffers;
mod errors;
mod files;
mod images;
mod model;
mod pictures;
mod reals;
mod run;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use digits_knn_core::{STRATEGIES, Settings, Strategy, Weights};
    use pyo3::prelude::*;

    use crate::errors::OrRaise;
    #[pymodule_export]
    use crate::errors::Refusal;
    #[pymodule_export]
    use crate::files::{
        read_file, read_idx_images, read_idx_labels, read_label_list, read_text, single_image,
        write_idx_images, write_idx_labels, write_table, write_text,
    };
    #[pymodule_export]
    use crate::images::Images;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::reals::RealNeighbours;
    use crate::run;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_THRESHOLD: u8 = Settings::DEFAULT.threshold;

    #[pymodule_export]
    const MIN_TELLING_PIXELS: usize = digits_knn_core::MIN_TELLING_PIXELS;

    #[pyfunction]
    fn backend(py: Python) -> PyResult<&'static str> {
        Ok(run::backend(py)?.name())
    }

    #[pyfunction]
    fn available_backends() -> Vec<&'static str> {
        digits_knn_core::Backend::available().iter().map(|backend| backend.name()).collect()
    }

    #[pyfunction]
    fn strategies() -> Vec<(&'static str, &'static str)> {
        STRATEGIES.iter().map(|strategy| (strategy.name, strategy.summary)).collect()
    }

    #[pyfunction]
    fn check_strategy(name: &str) -> PyResult<()> {
        Strategy::named(name).map(drop).or_raise()
    }

    #[pyfunction]
    fn check_weights(name: &str) -> PyResult<()> {
        Weights::named(name).map(drop).or_raise()
    }

    #[pyfunction]
    fn cores() -> usize {
        digits_knn_core::cores()
    }

    #[pyfunction]
    fn can_take(strategy: &str, images: &Images, threshold: u8) -> PyResult<bool> {
        let strategy = Strategy::named(strategy).or_raise()?;
        Ok(strategy.check(&images.view(), threshold).is_ok())
    }

    #[pyfunction]
    fn check_size(count: usize, pixels: usize) -> PyResult<()> {
        digits_knn_core::limits::check_size(count, pixels).or_raise()
    }

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        crate::pictures::register(module)
    }
}
