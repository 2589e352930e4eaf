"""What is particular to Laravel's Blade."""
