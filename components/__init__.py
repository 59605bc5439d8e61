"""Pure functions: values in, Dash layout or Plotly figure out."""
